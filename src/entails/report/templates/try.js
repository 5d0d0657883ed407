const $ = (id) => document.getElementById(id);
let files = [];
let running = null;

async function post(path, body, type, signal) {
  const headers = { "Content-Type": type };
  if ($("key")?.value) headers.Authorization = `Bearer ${$("key").value}`;
  const response = await fetch(path, { method: "POST", headers, body, signal }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.status === 401) throw new Error("The API key is missing or wrong.");
  if (!response.ok) {
    const reply = await response.json().catch(() => ({}));
    throw new Error(reply.error || `The server answered ${response.status}.`);
  }
  return response;
}

// One job at a time: a new one cancels the last, so a stale result never shows.
async function busy(message, job) {
  running?.abort();
  const mine = (running = new AbortController());
  $("form").setAttribute("aria-busy", true);
  $("status").textContent = message;
  $("error").textContent = "";
  try {
    await job(mine.signal);
  } catch (error) {
    if (running === mine) $("error").textContent = `Error: ${error.message}`;
  }
  if (running === mine) {
    $("form").setAttribute("aria-busy", false);
    $("status").textContent = "";
  }
}

function listFiles() {
  $("files").replaceChildren(
    ...files.map((file) => {
      const item = document.createElement("li");
      const button = item.appendChild(document.createElement("button"));
      button.type = "button";
      button.textContent = `Remove ${file.file}`;
      button.onclick = () => {
        files = files.filter((other) => other !== file);
        listFiles();
        $("source-files").focus();
      };
      return item;
    }),
  );
}

function onUpload(input, take) {
  input.addEventListener("change", () => {
    const chosen = [...input.files];
    input.value = "";
    busy("Reading…", async () => {
      const faults = [];
      for (const file of chosen) {
        await post(`v1/read?file=${encodeURIComponent(file.name)}`, file, "application/octet-stream")
          .then(async (response) => take(await response.json()))
          .catch((error) => faults.push(error.message));
      }
      if (faults.length) throw new Error(faults.join(" "));
    });
  });
}

onUpload($("answer-file"), (file) => ($("answer").value = file.text));
onUpload($("source-files"), (file) => {
  files.push(file);
  listFiles();
});

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  $("result").replaceChildren();
  busy("Checking…", async (signal) => {
    const sources = [...($("source").value.trim() ? [$("source").value] : []), ...files];
    if (!$("answer").value.trim()) throw new Error("Paste or upload an answer to check.");
    if (!sources.length) throw new Error("Paste or upload at least one source.");
    const body = JSON.stringify({ answer: $("answer").value, sources, question: $("question").value });
    const response = await post("v1/view", body, "application/json", signal);
    $("result").innerHTML = await response.text(); // The server has escaped every text in it.
    openView();
    document.querySelector(".summary").focus();
  });
});

for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    const example = JSON.parse(button.dataset.example);
    for (const name of ["answer", "source", "question"]) $(name).value = example[name] || "";
    files = example.files || [];
    listFiles();
    $("form").requestSubmit();
  });
}
