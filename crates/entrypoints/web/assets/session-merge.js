// Makes the page like a newer copy of itself. What has not changed is not touched, so it keeps its
// focus, its selection and what was loaded into it.

/** These are merged child by child. Anything else is kept or replaced as a whole. */
const CONTAINERS = ".heading, #about, #reading, .notices, #entries, .entry";
/** @type {WeakMap<Element, string>} What the server sent, before any script changed it. */
const sent = new WeakMap();

/** @param {ParentNode} root Markup that has just come from the server. */
export function remember(root) {
  const outermost = root instanceof DocumentFragment ? root.children : [];
  for (const element of [...outermost, ...root.querySelectorAll(`:is(${CONTAINERS}) > *`)]) {
    sent.set(element, element.matches(CONTAINERS) ? `${element.id} ${element.getAttribute("data-entry")}` : element.outerHTML);
  }
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
export function merge(shown, fresh) {
  /** @type {Map<string | undefined, Element[]>} */
  const unused = new Map();
  for (const child of shown.children) unused.set(sent.get(child), [...(unused.get(sent.get(child)) ?? []), child]);
  const children = [...fresh.children].map((child) => {
    const same = unused.get(sent.get(child))?.shift();
    if (same?.matches(CONTAINERS)) merge(same, child);
    return same ?? child;
  });
  const [dropped, focused] = [[...unused.values()].flat(), document.activeElement];
  const before = new Map(dropped.flatMap(detailsIn).map((it) => [nameOf(it), it]));
  dropped.forEach((child) => child.remove());
  shown.className = fresh.className;
  children.forEach((child, index) => shown.children[index] === child || shown.insertBefore(child, shown.children[index] ?? null));
  for (const details of before.size > 0 ? children.flatMap(detailsIn) : []) {
    const old = before.get(nameOf(details));
    if (old) takeOver(old, details, focused);
  }
}

/** @param {Element} element */
function detailsIn(element) {
  return element instanceof HTMLDetailsElement ? [element] : [...element.querySelectorAll("details")];
}

/** @param {HTMLDetailsElement} details */
function nameOf(details) {
  return details.dataset.fold ?? details.querySelector("summary > *")?.textContent;
}

/**
 * A fold that has changed stays open and focused, and shows its old content until the new has loaded.
 * @param {HTMLDetailsElement} old
 * @param {HTMLDetailsElement} fresh
 * @param {Element | null} focused
 */
function takeOver(old, fresh, focused) {
  fresh.open = old.open;
  if (old.contains(focused)) fresh.querySelector("summary")?.focus({ preventScroll: true });
  const loaded = old.querySelector("[data-loaded]");
  if (loaded) fresh.querySelector("[data-load]")?.replaceChildren(...loaded.childNodes);
}

remember(document);
