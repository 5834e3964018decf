// Searches as you type, and keeps the address in step with the form.

const form = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
const list = /** @type {HTMLElement} */ (document.getElementById("list"));
const controls = /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */ (form.querySelectorAll("[name]"));

let request = new AbortController();
/** A run of keystrokes is one step for Back. */
let isTyping = false;

async function load() {
  request.abort();
  const { signal } = (request = new AbortController());
  list.ariaBusy = "true";
  try {
    const response = await fetch(`/sessions/list${location.search}`, { signal });
    const text = await response.text();
    if (response.headers.get("content-type")?.startsWith("text/html")) list.innerHTML = text;
    else complain(text);
  } catch {
    if (signal.aborted) return;
    complain("The viewer does not answer. Run “hoarder serve” again, and open the address that it prints.");
  }
  list.ariaBusy = null;
}

async function loadOptions() {
  const response = await fetch(`/sessions/form${location.search}`);
  const whole = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const select of whole.querySelectorAll("select")) {
    form.querySelector(`select[name=${select.name}]`)?.replaceChildren(...select.options);
  }
  showAddress();
}

/** @param {string} text */
function complain(text) {
  list.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent: text }));
}

function showAddress() {
  const state = new URLSearchParams(location.search);
  for (const control of controls) control.value = state.get(control.name) ?? "";
}

form.addEventListener("input", ({ target }) => {
  const filled = [...controls].filter(({ value }) => value).map(({ name, value }) => [name, value]);
  const typed = target instanceof HTMLInputElement;
  history[typed && isTyping ? "replaceState" : "pushState"](null, "", `?${new URLSearchParams(filled)}`);
  isTyping = typed;
  void load();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  isTyping = false;
  /** @type {HTMLElement | null} */ (list.querySelector("[data-stop]"))?.focus();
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
  void load();
});
// A browser may put older values back into the form.
addEventListener("pageshow", showAddress);
// The list says so if the viewer does not answer.
loadOptions().catch(() => {});
