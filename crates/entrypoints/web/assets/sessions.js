// Searches as you type, keeps the address in step with the form, and follows the archive.

const FOLLOW_EVERY_MS = 2000;

const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
const list = /** @type {HTMLElement} */ (document.getElementById("list"));
const controls = /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */ (form.querySelectorAll("[name]"));

let request = new AbortController();
/** The latest request for the list, until its answer is shown. */
let loading = Promise.resolve();
/** A run of keystrokes is one step for Back. */
let isTyping = false;

async function load() {
  request.abort();
  const { signal } = (request = new AbortController());
  list.ariaBusy = "true";
  try {
    const response = await fetch(`/sessions/list${location.search}`, { signal });
    const text = await response.text();
    if (response.headers.get("content-type")?.startsWith("text/html")) show(text);
    else complain(text);
  } catch {
    if (signal.aborted) return;
    complain(document.body.dataset.noAnswer ?? "");
  }
  list.ariaBusy = null;
}

/** Keeps the focus, and the subagents that are unfolded. @param {string} html */
function show(html) {
  const keysOf = (/** @type {string} */ selector) => [...list.querySelectorAll(selector)].map((it) => it.getAttribute("data-key"));
  const [focused, unfolded] = [keysOf("[data-key]:focus"), keysOf("[open] > summary")];
  list.innerHTML = html;
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (list.querySelectorAll("[data-key]"))) {
    const key = element.getAttribute("data-key");
    if (unfolded.includes(key)) element.parentElement?.setAttribute("open", "");
    if (focused.includes(key)) element.focus({ preventScroll: true });
  }
}

async function follow() {
  if (!document.hidden && !list.ariaBusy) {
    const version = await fetch(`/sessions/version${location.search}`).then((response) => response.text(), () => "");
    const hasChanged = /^\d+$/.test(version) && version !== document.getElementById("version")?.getAttribute("value");
    if (hasChanged && !list.ariaBusy) await Promise.all([(loading = load()), loadOptions()]);
  }
  setTimeout(() => void follow(), FOLLOW_EVERY_MS);
}

async function loadOptions() {
  // The list says so if the viewer does not answer.
  const html = await fetch(`/sessions/form${location.search}`).then((response) => response.text(), () => "");
  for (const select of new DOMParser().parseFromString(html, "text/html").querySelectorAll("select")) {
    const shown = form.querySelector(`select[name=${select.name}]`);
    // Replacing its options would close a menu that is open.
    if (shown?.textContent !== select.textContent) shown?.replaceChildren(...select.options);
  }
  showAddress();
}

/** @param {string} text */
function complain(text) {
  list.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: text }));
}

function showAddress() {
  const state = new URLSearchParams(location.search);
  // Setting a box's value, even to the same text, would move its cursor.
  for (const control of controls) if (control.value !== (state.get(control.name) ?? "")) control.value = state.get(control.name) ?? "";
}

form.addEventListener("input", ({ target }) => {
  const filled = [...controls].filter(({ value }) => value).map(({ name, value }) => [name, value]);
  const typed = target instanceof HTMLInputElement;
  history[typed && isTyping ? "replaceState" : "pushState"](null, "", `?${new URLSearchParams(filled)}`);
  isTyping = typed;
  loading = load();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  isTyping = false;
  const submitted = loading;
  await submitted;
  if (loading === submitted) /** @type {HTMLElement | null} */ (list.querySelector("[data-stop]"))?.focus();
});

// After Back, the keys go on from the session that was opened.
list.addEventListener("click", ({ target }) => {
  const row = /** @type {Element} */ (target).closest("a.row");
  if (row) history.replaceState({ opened: row.getAttribute("href") }, "");
});
addEventListener("pageshow", () => {
  const row = [...list.querySelectorAll("a")].find((it) => it.getAttribute("href") === history.state?.opened);
  row?.focus({ preventScroll: true });
});

addEventListener("popstate", () => {
  isTyping = false;
  showAddress();
  loading = load();
});
// A browser may put older values back into the form.
addEventListener("pageshow", showAddress);
void loadOptions();
setTimeout(() => void follow(), FOLLOW_EVERY_MS);
