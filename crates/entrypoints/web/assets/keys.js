// The keys of every page. An element names its own in `aria-keyshortcuts`, and `j` and `k` move
// among those that have `data-stop`.

/** @param {number} step */
function move(step) {
  const all = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-stop]"));
  const stops = [...all].filter((stop) => stop.checkVisibility());
  const at = stops.findLastIndex((stop) => stop.contains(document.activeElement));
  const next = at < 0 ? stops.find((stop) => stop.getBoundingClientRect().top >= 0) : stops[at + step];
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
