// The reader's place in a conversation, and the folds that they opened or closed.

/** @typedef {{ entry: string, child: number, top: number }} Place */
/** @typedef {{ place?: Place, folds: [string, boolean][], isExpanded: boolean }} Reading */

const unfold = /** @type {HTMLElement} */ (document.getElementById("unfold"));
/** @type {Map<string, boolean>} */
const folds = new Map();
/** The page was moved to its end, and the reader has done nothing since. */
let staysAtEnd = false;

export function entries() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".entry"))];
}

/** @param {string} name */
export function entryNamed(name) {
  return entries().find((entry) => entry.dataset.entry === name);
}

/** @returns {Place | undefined} The first thing in the window. */
export function currentPlace() {
  const edge = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
  const isBelowEdge = (/** @type {Element} */ it) => it.getBoundingClientRect().bottom > edge;
  const entry = entries().find((it) => isBelowEdge(it) && [...it.children].some(isBelowEdge));
  if (!entry) return undefined;
  const child = [...entry.children].findIndex(isBelowEdge);
  return { entry: entry.dataset.entry ?? "", child, top: entry.children[child]?.getBoundingClientRect().top ?? 0 };
}

/** @param {Place} place */
export function goTo({ entry, child, top }) {
  const found = entryNamed(entry);
  const distance = found ? (found.children[child] ?? found).getBoundingClientRect().top - top : 0;
  // Any call would stop a smooth scroll.
  if (Math.abs(distance) >= 1) scrollBy(0, distance);
}

export function isAtEnd() {
  return !document.querySelector("#entries > .more:not(.earlier)") && scrollY + innerHeight > document.documentElement.scrollHeight - 40;
}

export function goToEnd() {
  staysAtEnd = true;
  scrollTo(0, document.documentElement.scrollHeight);
}

/**
 * What is being read stays where it is, whatever `change` puts above it.
 * @param {() => void} change
 */
export function keepingPlace(change) {
  const [place, toEnd] = [currentPlace(), staysAtEnd && isAtEnd()];
  change();
  if (toEnd) goToEnd();
  else if (place) goTo(place);
}

/** @param {ParentNode} root */
export function openAsBefore(root) {
  for (const fold of /** @type {NodeListOf<HTMLDetailsElement>} */ (root.querySelectorAll(".fold"))) {
    fold.open = folds.get(fold.dataset.fold ?? "") ?? (fold.open || unfold.ariaPressed === "true");
  }
}

/** After Back or a reload, opens the folds that were open, and gives the place that was left. */
export function recall() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (visit?.type === "navigate" || !history.state?.visit) return undefined;
  try {
    /** @type {Reading} */
    const reading = JSON.parse(sessionStorage.getItem(history.state.visit) ?? "");
    reading.folds.forEach(([name, isOpen]) => folds.set(name, isOpen));
    unfold.ariaPressed = String(reading.isExpanded);
    openAsBefore(document);
    return reading.place;
  } catch {
    return undefined;
  }
}

/** From now on, notes the place whenever the page is left. */
export function noteOnLeaving() {
  const visit = history.state?.visit ?? crypto.randomUUID();
  const label = () => history.replaceState({ visit }, "");
  const note = () => {
    /** @type {Reading} */
    const reading = { place: currentPlace(), folds: [...folds], isExpanded: unfold.ariaPressed === "true" };
    try {
      sessionStorage.setItem(visit, JSON.stringify(reading));
    } catch {
      history.scrollRestoration = "auto";
    }
  };
  history.scrollRestoration = "manual";
  label();
  addEventListener("hashchange", label);
  addEventListener("pagehide", note);
  document.addEventListener("visibilitychange", note);
}

for (const input of ["keydown", "pointerdown", "wheel"]) addEventListener(input, () => (staysAtEnd = false), { capture: true, passive: true });

document.addEventListener("toggle", ({ target: fold }) => {
  if (fold instanceof HTMLDetailsElement && fold.dataset.fold) folds.set(fold.dataset.fold, fold.open);
}, true);

unfold.hidden = false;
unfold.addEventListener("click", () => {
  const open = unfold.ariaPressed !== "true";
  unfold.ariaPressed = String(open);
  folds.clear();
  keepingPlace(() => document.querySelectorAll(".fold").forEach((fold) => fold.toggleAttribute("open", open)));
});
