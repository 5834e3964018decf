// The panel beside a conversation, and the pages that it leads to. The panel can be replaced at any
// time, so every handler is on the document.

// A button with `data-copy` copies the text of the element with that id.
document.addEventListener("click", async ({ target }) => {
  const button = /** @type {Element} */ (target).closest("[data-copy]");
  const source = document.getElementById(button?.getAttribute("data-copy") ?? "");
  if (!button || !source) return;
  getSelection()?.selectAllChildren(source);
  button.textContent = await navigator.clipboard.writeText(source.textContent).then(() => "Copied", () => "Selected");
});

// A link with `data-back` goes back if the reader came from there, so that they keep their place.
document.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a[data-back]");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (history.length < 2 || !document.referrer || new URL(document.referrer).pathname !== link.pathname) return;
  event.preventDefault();
  history.back();
});

// A menu with `data-fills` writes its value into the element with that id.
document.addEventListener("change", ({ target: menu }) => {
  if (!(menu instanceof HTMLSelectElement) || !menu.dataset.fills) return;
  document.getElementById(menu.dataset.fills)?.replaceChildren(menu.value);
  document.querySelector(`[data-copy="${menu.dataset.fills}"]`)?.replaceChildren("Copy");
});

// The button of a form with `data-waiting` says that until the next page comes.
document.addEventListener("submit", ({ target, submitter: button }) => {
  const form = /** @type {HTMLFormElement} */ (target);
  if (!form.dataset.waiting || !button) return;
  if (!form.dataset.label) form.dataset.label = button.textContent;
  button.textContent = form.dataset.waiting;
});

// Back can bring a page as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) {
    if (form.dataset.label) form.querySelector("button")?.replaceChildren(form.dataset.label);
    delete form.dataset.label;
  }
});
