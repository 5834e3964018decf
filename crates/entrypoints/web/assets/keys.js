// The keys of every page. An element names its own in `aria-keyshortcuts`, and `j` and `k` move
// among those that have `data-stop`.

/** @param {number} step */
function move(step) {
  const all = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-stop]"));
  const stops = [...all].filter((stop) => stop.checkVisibility());
  const at = stops.findLastIndex((stop) => stop.contains(document.activeElement));
  const edge = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
  const focused = stops[at]?.getBoundingClientRect();
  // Once the page has been scrolled away from the focus, the keys go on from what is in view.
  const inView = step > 0
    ? () => stops.find((stop) => stop.getBoundingClientRect().top >= edge - 1)
    : () => stops.findLast((stop) => stop.getBoundingClientRect().top < innerHeight - edge);
  const next = focused && focused.bottom > 0 && focused.top < innerHeight ? stops[at + step] : inView();
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const target = /** @type {HTMLElement} */ (event.target);
  const isTyping = target.matches("input[type=search], select");
  const inList = target.matches("a[data-stop], input[type=search]");
  const named = isTyping ? null : document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);

  if (isTyping && event.key === "Escape") target.blur();
  else if (inList && event.key === "ArrowDown") move(1);
  else if (inList && !isTyping && event.key === "ArrowUp") move(-1);
  else if (!isTyping && (event.key === "j" || event.key === "k")) move(event.key === "j" ? 1 : -1);
  else if (named instanceof HTMLInputElement) named.select();
  else if (named instanceof HTMLElement) named.click();
  else return;
  event.preventDefault();
});
