// A conversation's page: where it opens, how it jumps, and how it is renewed.

// An address needs the token, which a static import cannot have.
const token = new URL(import.meta.url).search;
const { follow } = /** @type {typeof import("./session-follow.js")} */ (await import(`./session-follow.js${token}`));
const { findBeyondCuts, mark, reveal } = /** @type {typeof import("./session-found.js")} */ (await import(`./session-found.js${token}`));
const { merge } = /** @type {typeof import("./session-merge.js")} */ (await import(`./session-merge.js${token}`));
const { ask, fill, watch } = /** @type {typeof import("./session-parts.js")} */ (await import(`./session-parts.js${token}`));
const { currentPlace, entries, entryNamed, goTo, goToEnd, isAtEnd, keepingPlace, noteOnLeaving, recall } =
  /** @type {typeof import("./session-place.js")} */ (await import(`./session-place.js${token}`));

/** How many entries beyond those of the page are asked for when it is renewed. */
const MORE = 60;
const session = /** @type {HTMLElement} */ (document.querySelector(".session"));
const about = /** @type {HTMLElement} */ (document.getElementById("about"));
const notices = /** @type {HTMLElement} */ (document.querySelector(".notices"));
let requests = 0;
let jumping = Promise.resolve();

/**
 * Shows the session as it is now, with the entries that `range` names. It gives the new page,
 * or nothing if a later call has taken its place.
 * @param {Record<string, string | number>} range
 * @param {() => boolean} [toEnd] Whether to go to the end, asked just before the page changes.
 */
async function show(range, toEnd = () => false) {
  const [address, request] = [new URL(location.href), ++requests];
  for (const name of ["from", "to", "end"]) address.searchParams.delete(name);
  for (const [name, value] of Object.entries(range)) address.searchParams.set(name, `${value}`);
  const fresh = await ask(address.href);
  if (request !== requests) return undefined;
  const goesToEnd = toEnd();
  keepingPlace(() => {
    for (const part of [".heading", "#about", "#reading"]) {
      const [shown, next] = [session.querySelector(part), fresh.querySelector(part)];
      if (shown && next) merge(shown, next);
    }
  });
  if (goesToEnd) goToEnd();
  document.title = fresh.querySelector("title")?.textContent ?? document.title;
  watch(document);
  return fresh;
}

async function renew() {
  await jumping;
  const [all, place] = [entries(), currentPlace()];
  const before = all.findIndex((entry) => entry.dataset.entry === place?.entry);
  const fresh = isAtEnd() || !place
    ? await show({ end: "yes", before: all.length }, isAtEnd)
    : await show({ around: place.entry, before, after: all.length - before + MORE });
  if (!fresh) return;
  session.dataset.changes = fresh.querySelector(".session")?.getAttribute("data-changes") ?? "";
  for (const part of /** @type {NodeListOf<HTMLElement>} */ (about.querySelectorAll("[data-loaded]"))) part.dataset.load = part.dataset.loaded;
  watch(about);
}

/** @param {HTMLAnchorElement} link The link to the start or to the end. */
async function jump(link) {
  const toEnd = link.id === "to-end";
  try {
    await show(toEnd ? { end: "yes" } : { from: 0 }, () => toEnd);
  } catch {
    // The notice says why. What the page has can still be read.
    if (toEnd) goToEnd();
  }
  if (!toEnd) scrollTo(0, 0);
  const stops = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#entries [data-stop]"));
  [...stops].at(toEnd ? -1 : 0)?.focus({ preventScroll: true });
}

/** @param {import("./session-place.js").Place} place */
async function returnTo(place) {
  // The page must be as tall as it was, down to the bottom of the window.
  if (!entryNamed(place.entry) || document.querySelector("#entries > .more")) await show({ around: place.entry }).catch(() => {});
  const all = entries();
  const at = all.findIndex((entry) => entry.dataset.entry === place.entry);
  goTo(place);
  if (at < 0) return;
  const inWindow = all.slice(at).filter((entry) => entry.getBoundingClientRect().top < innerHeight);
  await Promise.all(inWindow.map(fill));
  goTo(place);
}

/** @param {Element} target */
async function openAt(target) {
  let isReading = false;
  for (const input of ["keydown", "pointerdown", "wheel"]) addEventListener(input, () => (isReading = true), { once: true, passive: true });
  target.scrollIntoView();
  /** @type {HTMLElement | null} */ (target.querySelector("[data-stop]"))?.focus({ preventScroll: true });
  reveal(target);
  await fill(target);
  await findBeyondCuts(target);
  if (!isReading) reveal(target);
}

for (const link of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("#to-start, #to-end"))) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    jumping = jump(link);
  });
}

// In a wide window the panel is always shown, and the button is only its key.
document.querySelector(".jump .details")?.addEventListener("click", (event) => {
  if (!about.matches(":popover-open") && about.checkVisibility()) event.preventDefault();
  requestAnimationFrame(() => /** @type {HTMLElement | null} */ (about.querySelector("a, button, summary"))?.focus());
});

// Nothing that is scrolled to ends up under the notices.
const clearNotices = () => document.documentElement.style.setProperty("--notices", `${notices.offsetHeight}px`);
new ResizeObserver(clearNotices).observe(notices);
clearNotices();

session.addEventListener("filled", (event) => {
  const target = /** @type {Element} */ (event.target).closest(".target");
  if (target) mark(target);
});

const place = recall();
if (place) await returnTo(place);
const target = document.querySelector(".target");
if (target && place) void fill(target).then(() => findBeyondCuts(target));
else if (target) void openAt(target);
else if (!place && location.hash === "#end") goToEnd();
noteOnLeaving();
watch(document);
follow({ changes: async () => (await ask(session.dataset.changes ?? "")).textContent, renew, keepingPlace });
