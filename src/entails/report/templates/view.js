"use strict";

// Scroll the box that holds an element, and leave the page where it is.
function scrollBoxTo(element) {
  const box = element?.closest(".box");
  if (!box) return;
  const [inner, outer] = [element.getBoundingClientRect(), box.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom - 24) {
    box.scrollTop += inner.top - outer.top - box.clientHeight / 4;
  }
  if (inner.left < outer.left || inner.left > outer.right - 48) {
    box.scrollLeft += inner.left - outer.left - 24;
  }
}

function choose(card) {
  const view = card.closest(".view");
  for (const old of view.querySelectorAll(".chosen")) old.classList.remove("chosen");
  for (const part of view.querySelectorAll(`[data-claims~="${card.dataset.claims}"]`)) {
    part.classList.add("chosen");
  }
  scrollBoxTo(view.querySelector(".answer mark.chosen") || view.querySelector(".answer .chosen"));
  const evidence = view.querySelector(".sources .chosen");
  if (evidence) scrollBoxTo(evidence);
  else view.querySelector(".sources")?.scrollTo(0, 0);
}

// The first card is of the first claim that fails, if one does.
function openView() {
  const card = document.querySelector(".view .card");
  if (card) choose(card);
}

function showCard(claim) {
  const cards = claim.dataset.claims.split(" ").map((n) => `.card[data-claims="${n}"]`);
  const card = claim.closest(".view").querySelector(cards.join());
  card.closest("details")?.setAttribute("open", "");
  card.focus({ preventScroll: true });
  choose(card);
  card.scrollIntoView({ block: "nearest" });
}

function showEvidence(button) {
  const card = button.closest(".card");
  choose(card);
  const source = card.closest(".view").querySelectorAll(".sources > section")[button.dataset.source];
  const marks = [...source.querySelectorAll(".chosen")];
  const evidence = marks.find((mark) => +mark.dataset.end > +button.dataset.start) || source;
  evidence.closest(".box").scrollIntoView({ block: "nearest" });
  scrollBoxTo(evidence);
}

document.addEventListener("focusin", ({ target }) => {
  if (target.matches?.(".view .card")) choose(target);
});

document.addEventListener("click", ({ target }) => {
  const [button, claim] = [target.closest("[data-source]"), target.closest(".box [data-claims]")];
  if (button) showEvidence(button);
  else if (claim && getSelection().isCollapsed) showCard(claim);
});

openView();
