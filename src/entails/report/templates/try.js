const $ = (id) => document.getElementById(id);
const LONGEST_QUESTION = 10000;
const PREVIEW = 5000;
const REFUSALS = {
  401: "The API key is missing or wrong. Ask whoever runs the server for it.",
  403: "The server does not accept requests at this address. Ask whoever runs it for the right one.",
  408: "Sending took too long. Try again.",
  413: "That is more than this server takes at once. Try a smaller part.",
  429: "The server is busy. Try again in a moment.",
};

// A source is {text, file}. One that was read from a file also has `read`: the server's reply.
let draft = { question: "", answer: "", sources: [{ text: "", file: "" }] };
let earlier = []; // Drafts that an example, a file or a removal took the place of.
let checked = null; // The request that the result on show answers.
let uploads = Promise.resolve(true); // Whether all went well.
let running = null;
let unsaved = false;

async function post(path, body, type, signal) {
  const headers = { "Content-Type": type };
  const key = $("key")?.value.trim();
  if (/[^ -~]/.test(key || "")) throw new Error(REFUSALS[401]);
  if (key) headers.Authorization = `Bearer ${key}`;
  const response = await fetch(path, { method: "POST", headers, body, signal }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const reply = response.status === 422 ? await response.json().catch(() => ({})) : {};
  throw new Error(
    REFUSALS[response.status] || reply.error || "The server could not do this. Your text is still here; try again.",
  );
}

function say(status, error = "") {
  $("status").textContent = status;
  $("error").textContent = error;
  if (error) $("error").scrollIntoView({ block: "nearest" });
}

const filled = () => draft.sources.filter((source) => source.text.trim());

function request() {
  const sources = filled().map(({ text, file, read }) => ({ ...read, text, file: file.trim() || null }));
  return JSON.stringify({ question: draft.question.trim() || null, answer: draft.answer, sources });
}

function changed() {
  const stale = checked !== null && checked !== request();
  $("stale").hidden = !stale;
  $("result").classList.toggle("stale", stale);
  $("earlier").hidden = !earlier.length;
  try {
    sessionStorage.setItem("entails", JSON.stringify({ draft, earlier }));
    unsaved = false;
  } catch {
    unsaved = true; // Too large, or storage is off. The browser then asks before leaving.
  }
}

function edited() {
  delete draft.example;
  changed();
}

function keepDraft() {
  if (!draft.example && (draft.question.trim() || draft.answer.trim() || filled().length)) {
    earlier.push(structuredClone(draft));
  }
}

function sourceBox(source, index) {
  const box = $("source").content.cloneNode(true);
  const [label, name, remove, text, warning] = box.querySelectorAll("label, input, button, textarea, p");
  label.textContent = `Source ${index + 1}`;
  label.htmlFor = text.id = `source-${index + 1}`;
  name.setAttribute("aria-label", `Name of source ${index + 1}`);
  remove.setAttribute("aria-label", `Remove source ${index + 1}`);
  remove.hidden = draft.sources.length === 1 && !source.read;
  name.value = source.file;
  text.readOnly = Boolean(source.read); // An edit would put its pages and lines out of step.
  const long = source.read && source.text.length > PREVIEW;
  text.value = long ? `${source.text.slice(0, PREVIEW)}…\n\n(This is the start. The whole file is used.)` : source.text;
  warning.textContent = source.read?.warnings?.join("\n") || "";
  for (const [field, input] of [["file", name], ["text", text]]) {
    input.addEventListener("input", () => {
      source[field] = input.value;
      edited();
    });
  }
  remove.addEventListener("click", () => {
    if (source.text.trim()) keepDraft();
    draft.sources.splice(index, 1);
    delete draft.example;
    showDraft();
    $("add").focus();
  });
  return box;
}

function showSources() {
  if (!draft.sources.length) draft.sources.push({ text: "", file: "" });
  const focused = document.activeElement.id;
  $("sources").replaceChildren(...draft.sources.map(sourceBox));
  $(focused)?.focus({ preventScroll: true });
  changed();
}

function showDraft() {
  for (const field of ["question", "answer"]) $(field).value = draft[field];
  showSources();
}

// Files are read one after another, and a check waits for them.
function onUpload(input, take) {
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = "";
    const mine = (uploads = uploads.then(async (well) => {
      const [notes, faults] = [[], well ? [] : [$("error").textContent]];
      for (const file of files) {
        say(`Reading ${file.name}…`);
        try {
          const reply = await post(`v1/read?file=${encodeURIComponent(file.name)}`, file, "application/octet-stream");
          notes.push(take(await reply.json()));
          edited();
        } catch ({ message }) {
          faults.push(message.includes(file.name) ? message : `${file.name} was not added. ${message}`);
        }
      }
      say(notes.join(" "), faults.join("\n"));
      if (uploads === mine) uploads = Promise.resolve(true);
      return !faults.length;
    }));
  });
}

onUpload($("answer-file"), ({ text, file, warnings = [] }) => {
  if (draft.answer.trim()) keepDraft();
  $("answer").value = text;
  draft.answer = $("answer").value;
  return [`Read ${file}.`, ...warnings].join(" ");
});

onUpload($("source-files"), ({ text, file, ...read }) => {
  const twin = draft.sources.findIndex((source) => source.text === text);
  if (twin >= 0) return `${file} is already here, as source ${twin + 1}.`;
  draft.sources = [...filled(), { text, file, read }];
  showSources();
  return `Added ${file}.`;
});

async function check(signal) {
  if (!(await uploads) || signal.aborted) return;
  if (!draft.answer.trim()) throw new Error("Paste an answer to check, or read one from a file.");
  if (!filled().length) throw new Error("Paste a source, or add a file, to check the answer against.");
  if ([...draft.question].length > LONGEST_QUESTION) {
    throw new Error("The question is too long. Put any document in it under the sources instead.");
  }
  if (filled().length < draft.sources.length) {
    draft.sources = filled(); // So that the numbers here and in the result are the same.
    showSources();
  }
  say("Checking…");
  const body = request();
  const view = await (await post("v1/view", body, "application/json", signal)).text();
  $("result").innerHTML = view; // The server has escaped every text in it.
  checked = body;
  changed();
  say("");
  openView();
  if (checked === request()) {
    document.querySelector(".summary").focus({ preventScroll: true });
    $("result").scrollIntoView();
  }
}

$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  running?.abort();
  const mine = (running = new AbortController());
  $("form").classList.add("busy");
  await check(mine.signal).catch((error) => mine.signal.aborted || say("", error.message));
  if (running === mine) $("form").classList.remove("busy");
});

for (const field of ["question", "answer"]) {
  $(field).addEventListener("input", () => {
    draft[field] = $(field).value;
    edited();
  });
}

$("add").addEventListener("click", () => {
  draft.sources.push({ text: "", file: "" });
  showSources();
  $(`source-${draft.sources.length}`).focus();
});

$("restore").addEventListener("click", () => {
  const last = earlier.pop();
  const others = earlier.splice(0);
  keepDraft(); // What it replaces goes to the back of the queue.
  earlier.push(...others);
  draft = last;
  showDraft();
  $("answer").focus();
});

for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    const { question = "", answer, source, files } = JSON.parse(button.dataset.example);
    keepDraft();
    draft = { question, answer, sources: files || [{ text: source, file: "" }], example: true };
    showDraft();
    $("form").requestSubmit();
  });
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

try {
  ({ draft, earlier } = JSON.parse(sessionStorage.getItem("entails")) || { draft, earlier });
} catch {
  // Storage is off, so there is nothing to bring back.
}
showDraft();
