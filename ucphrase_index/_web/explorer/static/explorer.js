// Phrase autocomplete, and the bar that follows rules being applied. The rest needs no script.
const input = document.getElementById("q");
const list = document.getElementById("suggestions");
let entries = [];
let active = -1;
let pending;

function show(found) {
  entries = found;
  list.replaceChildren(...entries.map((entry, position) => {
    const option = document.createElement("li");
    const count = document.createElement("span");
    option.id = `suggestion-${position}`;
    option.setAttribute("role", "option");
    count.className = "count";
    count.textContent = entry.doc_count.toLocaleString("en");
    option.append(entry.label, count);
    option.addEventListener("mousedown", () => choose(entry));
    return option;
  }));
  list.hidden = !entries.length;
  input.setAttribute("aria-expanded", String(!list.hidden));
  activate(-1);
}

function activate(position) {
  active = position;
  [...list.children].forEach((option, n) => option.setAttribute("aria-selected", String(n === active)));
  input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
}

function choose(entry) {
  location.assign(entry.url);
}

input.addEventListener("input", async () => {
  pending?.abort();
  pending = new AbortController();
  try {
    const reply = await fetch(`./suggest?${new URLSearchParams(new FormData(input.form))}`, { signal: pending.signal });
    show(reply.ok ? await reply.json() : []);
  } catch (error) {
    if (error.name !== "AbortError") show([]);
  }
});

input.addEventListener("keydown", (event) => {
  if (list.hidden) return;
  if (event.key === "ArrowDown") activate((active + 1) % entries.length);
  else if (event.key === "ArrowUp") activate((active < 1 ? entries.length : active) - 1);
  else if (event.key === "Escape") show([]);
  else if (event.key === "Enter" && active >= 0) choose(entries[active]);
  else return;
  event.preventDefault();
});

input.addEventListener("blur", () => {
  pending?.abort();
  show([]);
});

async function followProgress(panel) {
  const status = await fetch("./progress").then((reply) => reply.json(), () => null);
  if (status && !status.is_running) return location.reload();
  const bar = panel.querySelector("progress");
  panel.querySelector("#stage").textContent = status?.stage ?? "the explorer does not answer";
  if (status?.total) Object.assign(bar, { max: status.total, value: status.done });
  else bar.removeAttribute("value");
  setTimeout(followProgress, 400, panel);
}

const applying = document.getElementById("applying");
if (applying) followProgress(applying);
