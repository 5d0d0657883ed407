const $ = (id) => document.getElementById(id);
const { name, rows, symbols, blockSize, blocks } = JSON.parse($("data").textContent);
const PAGE = 50;
const STORED = "entails-review:";
const columns = [...document.querySelectorAll("[data-column]")];
const number = (count) => count.toLocaleString("en");

// A review is the reviewer's own answer, by row key: whether the sources support the row.
const reviews = new Map();
let unsaved = false;
let shown = rows;
let at = 0;
let onShow = null; // The row whose view is on the page.

function loadReviews() {
  try {
    for (const { key } of rows) {
      const stored = localStorage.getItem(STORED + key);
      if (stored) reviews.set(key, stored === "true");
      else if (!unsaved) reviews.delete(key);
    }
  } catch {
    // Storage is off. The first review says so.
  }
}

function saveReview({ key }, supported) {
  if (supported === null) reviews.delete(key);
  else reviews.set(key, supported);
  try {
    if (supported === null) localStorage.removeItem(STORED + key);
    else localStorage.setItem(STORED + key, supported);
  } catch {
    unsaved = true;
    $("error").textContent = "This browser cannot keep the reviews. Export them before you leave.";
  }
}

function reviewOf({ key, passed }) {
  if (!reviews.has(key)) return "open";
  return reviews.get(key) === passed ? "accepted" : "corrected";
}

let unpacked = { block: -1 };
async function detailsOf(row) {
  const block = Math.floor(row.index / blockSize);
  if (unpacked.block !== block) {
    const bytes = Uint8Array.from(atob(blocks[block]), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked = { block, details: new Response(stream).json() };
  }
  return (await unpacked.details)[row.index % blockSize];
}

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function listItem(row, place) {
  const [item, button] = [element("li", ""), element("button", "")];
  const [badge, review] = [element("span", `badge ${row.standing}`, row.standing), reviewOf(row)];
  badge.dataset.symbol = symbols[row.standing];
  button.append(badge, " ", element("strong", "", review === "open" ? "" : review), " ");
  button.append(element("bdi", "gist", (row.question || row.answer).slice(0, 200)));
  button.tabIndex = place === at ? 0 : -1;
  button.setAttribute("aria-current", place === at);
  button.addEventListener("click", () => go(place));
  item.append(button);
  return item;
}

function showList() {
  const first = at - (at % PAGE);
  const page = shown.slice(first, first + PAGE);
  const focused = $("list").contains(document.activeElement);
  $("list").replaceChildren(...page.map((row, offset) => listItem(row, first + offset)));
  const current = $("list").querySelector('[aria-current="true"]');
  if (focused) current?.focus({ preventScroll: true });
  scrollBoxTo(current);
  $("list").hidden = $("reading").hidden = !shown.length;
  $("count").textContent = shown.length
    ? `${number(first + 1)} to ${number(first + page.length)} of ${number(shown.length)}`
    : "No answer matches.";
  $("earlier").hidden = $("later").hidden = shown.length <= PAGE;
  $("earlier").disabled = !first;
  $("later").disabled = first + PAGE >= shown.length;
  $("export").disabled = !reviews.size;
  $("export").textContent = `Export ${number(reviews.size)} review${reviews.size === 1 ? "" : "s"}`;
}

async function show() {
  showList();
  const row = shown[at];
  if (!row) return;
  const review = reviewOf(row);
  const opposite = row.passed ? "unsupported" : "supported";
  const state = {
    open: "Is the verdict right?",
    accepted: "You accepted the verdict.",
    corrected: `You corrected it to ${opposite}.`,
  }[review];
  const about = [`Answer ${number(at + 1)} of ${number(shown.length)}`, `id ${row.id}`, ...Object.values(row.groups)];
  $("place").replaceChildren(element("strong", "", state), " ", element("span", "hint", about.join(" · ")));
  $("correct").firstChild.textContent = `Correct it to ${opposite}`;
  $("accept").setAttribute("aria-pressed", review === "accepted");
  $("correct").setAttribute("aria-pressed", review === "corrected");
  if (row === onShow) return;
  const { view } = await detailsOf(row);
  if (row !== shown[at]) return;
  $("result").innerHTML = view; // Every text in it was escaped when the page was written.
  onShow = row;
  openView();
}

async function go(place) {
  at = Math.max(0, Math.min(place, shown.length - 1));
  await show();
  $("reading").scrollIntoView();
}

function filter() {
  const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [verdict, review] = [$("verdict").value, $("review").value];
  const groups = columns.filter((select) => select.selectedIndex);
  shown = rows.filter(
    (row) =>
      (!verdict || row.kinds.includes(verdict)) &&
      (!review || reviewOf(row) === review) &&
      groups.every((select) => row.groups[select.dataset.column] === select.value) &&
      words.every((word) => row.searched.includes(word)),
  );
  at = 0;
  show();
}

// A reviewed row stays in the list until the filters change, so that Back finds it.
function review(agrees) {
  const row = shown[at];
  if (!row) return;
  saveReview(row, agrees === null ? null : agrees === row.passed);
  go(agrees === null ? at : at + 1);
}

async function exportReviews() {
  const lines = [];
  for (const row of rows.filter(({ key }) => reviews.has(key))) {
    const label = reviews.get(row.key) ? "entailment" : "not_entailment";
    const { sources } = await detailsOf(row);
    const { id, question, answer: hypothesis } = row;
    lines.push(`${JSON.stringify({ id, question, sources, hypothesis, label })}\n`);
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  link.download = `${name.split(/[\\/]/).pop().replace(/(\.\w+)?(\.gz)?$/, "")}-reviewed.jsonl`;
  link.click();
}

function find(id) {
  const place = rows.findIndex((row) => row.id === id);
  for (const control of $("filters").querySelectorAll("input, select")) control.value = "";
  for (const select of columns) select.selectedIndex = 0;
  shown = rows;
  go(place);
}

const ACTIONS = {
  accept: () => review(true),
  correct: () => review(false),
  undo: () => review(null),
  previous: () => go(at - 1),
  next: () => go(at + 1),
  earlier: () => go(at - (at % PAGE) - PAGE),
  later: () => go(at - (at % PAGE) + PAGE),
  export: exportReviews,
};
for (const [id, action] of Object.entries(ACTIONS)) $(id).addEventListener("click", action);

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === $("search") && event.key === "Enter") {
    event.preventDefault();
    $("list").querySelector('[aria-current="true"]')?.focus();
  }
  if (event.target.matches("input, select")) return;
  if (event.key === "/") {
    event.preventDefault();
    $("search").focus();
    return;
  }
  const arrow = $("list").contains(event.target) && { ArrowUp: "previous", ArrowDown: "next" }[event.key];
  const id = arrow || document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`)?.id;
  if (!id) return;
  event.preventDefault();
  if (!event.repeat || id === "next" || id === "previous") ACTIONS[id]();
});

rows.forEach((row, index) => {
  row.index = index;
  row.searched = `${row.id}\n${row.question || ""}\n${row.answer}`.toLowerCase();
  row.kinds = row.passed ? [row.standing] : ["failed", ...row.claims.filter((word) => word !== "supported")];
});
for (const select of columns) {
  const values = [...new Set(rows.map((row) => row.groups[select.dataset.column]))].sort();
  for (const value of values) select.append(new Option(value || "(empty)", value));
}
const ids = new Set(rows.map((row) => row.id));
for (const button of document.querySelectorAll("[data-find]")) {
  button.disabled = !ids.has(button.dataset.find);
  button.addEventListener("click", () => find(button.dataset.find));
}
$("filters").addEventListener("input", filter);
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("storage", () => {
  loadReviews(); // Another tab has this page open too.
  show();
});
loadReviews();
filter();
