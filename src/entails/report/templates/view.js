"use strict";

function showClaim(link) {
  const view = link.closest(".view");
  const wanted = link.dataset.claims.split(" ");
  view.classList.add("live");
  for (const element of view.querySelectorAll("[data-claims]")) {
    const chosen = element.dataset.claims.split(" ").some((claim) => wanted.includes(claim));
    element.classList.toggle("chosen", chosen);
    if (element.matches("a")) element.setAttribute("aria-current", chosen);
  }
  const mark = view.querySelector("mark.chosen");
  const scroller = view.querySelector(".scroller");
  if (mark) scroller.scrollTop = mark.offsetTop - scroller.clientHeight / 3;
}

// Start on the first claim that needs a look.
function openView() {
  const link = document.querySelector("a.claim:not(.supported)") || document.querySelector("a.claim");
  if (link) showClaim(link);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.claim");
  if (!link) return;
  event.preventDefault();
  showClaim(link);
  document.querySelector(".detail.chosen").scrollIntoView({ block: "nearest" });
});

openView();
