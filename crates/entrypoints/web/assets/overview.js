// Fetches each part of the overview by itself, keeps the address in step, and reads out the chart.

const parts = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-part]"));
const form = /** @type {HTMLFormElement} */ (document.getElementById("recall"));
const controls = /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */ (form.querySelectorAll("[type=search], select"));

/** How long the other parts wait for the charts, with which they would compete for the processor. */
const HEAD_START_MS = 300;

/** What each part was last asked for. @type {Map<HTMLElement, { query: string, request: AbortController }>} */
const asked = new Map();
/** A run of keystrokes is one step for Back. */
let isTyping = false;

/** The parameters that a part depends on. @param {HTMLElement} part */
const keysOf = (part) => part.dataset.part?.split(" ").filter(Boolean) ?? [];

/** @param {HTMLElement} part @param {string} query @param {Promise<unknown>} [turn] What to wait for first. */
async function load(part, query, turn) {
  asked.get(part)?.request.abort();
  const request = new AbortController();
  asked.set(part, { query, request });
  part.ariaBusy = "true";
  await turn;
  try {
    const response = await fetch(`/overview/${part.id}?${query}`, { signal: request.signal });
    const text = await response.text();
    if (response.headers.get("content-type")?.startsWith("text/html")) fill(part, text);
    else complain(part, text);
  } catch {
    if (request.signal.aborted) return;
    complain(part, document.body.dataset.noAnswer ?? "");
  }
  part.ariaBusy = null;
  dropRepeatedFailures();
  if (part.querySelector("[data-again]")) setTimeout(() => request.signal.aborted || void load(part, query), 3000);
}

/** Keeps the focus on the link that was followed. @param {HTMLElement} part @param {string} html */
function fill(part, html) {
  const focused = /** @type {HTMLElement | null} */ (part.querySelector("[data-state]:focus"));
  part.innerHTML = html;
  if (!focused) return;
  const links = [.../** @type {NodeListOf<HTMLElement>} */ (part.querySelectorAll("[data-state]"))];
  (links.find((link) => link.dataset.state === focused.dataset.state) ?? links[0])?.focus();
}

/** @param {HTMLElement} part @param {string} text */
function complain(part, text) {
  part.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: text }));
}

/** Parts mostly fail for one cause, such as invalid settings, which is then said once. */
function dropRepeatedFailures() {
  const said = new Set();
  for (const part of parts) {
    const failure = part.querySelector(":scope > [role=alert]");
    if (said.has(failure?.textContent)) part.replaceChildren();
    else if (failure) said.add(failure.textContent);
  }
}

function painted() {
  return new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}

/** Loads the parts that the address has changed. */
function showAddress() {
  const state = new URLSearchParams(location.search);
  for (const control of controls) control.value = state.get(control.name) ?? "";
  /** @type {Promise<unknown> | undefined} */
  let charts;
  for (const part of parts) {
    const keys = new Set(["token", ...keysOf(part)]);
    const query = String(new URLSearchParams([...state].filter(([key]) => keys.has(key)).toSorted()));
    if (query === asked.get(part)?.query) continue;
    const loaded = load(part, query, charts);
    if (part.id === "activity") charts = Promise.race([loaded.then(painted), new Promise((done) => setTimeout(done, HEAD_START_MS))]);
  }
}

/** @param {(readonly [string, string | null])[]} changes @param {boolean} typed */
function go(changes, typed) {
  const state = new URLSearchParams(location.search);
  for (const [key, value] of changes) {
    if (value) state.set(key, value);
    else state.delete(key);
  }
  history[typed && isTyping ? "replaceState" : "pushState"](null, "", `?${state}`);
  isTyping = typed;
  showAddress();
}

for (const part of parts) {
  part.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a[data-state]");
    if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const wanted = new URLSearchParams(link.search);
    go(keysOf(part).map((key) => [key, wanted.get(key)]), false);
  });
}

form.addEventListener("input", ({ target }) => {
  const filled = [...controls].map(({ name, value }) => /** @type {const} */ ([name, value]));
  go([...filled, ["page", null]], target instanceof HTMLInputElement);
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("popstate", () => {
  isTyping = false;
  showAddress();
});
// A browser may put older values back into the form.
addEventListener("pageshow", showAddress);
showAddress();

/** @param {Event} event */
function readOut({ target }) {
  const column = /** @type {Element} */ (target).closest(".column");
  const readout = document.querySelector(".readout");
  if (column && readout) readout.textContent = column.textContent;
}
document.addEventListener("pointerover", readOut);
document.addEventListener("focusin", readOut);

// The chart is one stop for Tab, and the arrows move within it.
document.addEventListener("keydown", (event) => {
  const columns = [.../** @type {NodeListOf<SVGElement>} */ (document.querySelectorAll(".column"))];
  const at = columns.findIndex((column) => column === event.target);
  const next = columns[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: columns.length - 1 }[event.key] ?? -1];
  if (at < 0 || !next || event.altKey || event.metaKey) return;
  event.preventDefault();
  for (const column of columns) column.tabIndex = column === next ? 0 : -1;
  next.focus();
});
