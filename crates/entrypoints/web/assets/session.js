// Brings in the rest of a conversation as it comes into view. What has `data-load` is filled from
// that address, and a link with `data-more` gives way to what its address has.

const near = new IntersectionObserver(
  (changes) => changes.filter((it) => it.isIntersecting).forEach((it) => void load(/** @type {HTMLElement} */ (it.target))),
  { rootMargin: "1200px 0px" },
);
const target = document.querySelector(".target");
const unfold = /** @type {HTMLElement} */ (document.getElementById("unfold"));

/** @param {ParentNode} root */
function watch(root) {
  for (const element of root.querySelectorAll("[data-load], .more")) {
    if (!element.matches("details:not([open]) *")) near.observe(element);
  }
}

/**
 * The markup at an address. It throws what to tell the user.
 * @param {string} address
 */
async function ask(address) {
  const template = document.createElement("template");
  const answer = await fetch(address).then(
    async (response) => ({ ok: response.ok, isHtml: response.headers.get("content-type")?.startsWith("text/html"), text: await response.text() }),
  ).catch(() => undefined);
  if (!answer) throw new Error("The viewer does not answer. Run “hoarder serve” again, and open the address that it prints.");
  if (!answer.isHtml) throw new Error(answer.text);
  template.innerHTML = answer.text;
  if (answer.ok) return template.content;
  template.content.querySelectorAll("a").forEach((link) => link.remove());
  throw new Error([...template.content.querySelectorAll("p")].map((it) => it.textContent).join(". "));
}

/** @param {HTMLElement} element */
async function load(element) {
  const address = element.dataset.load ?? element.dataset.more;
  near.unobserve(element);
  if (!address || element.ariaBusy) return;
  element.ariaBusy = "true";
  element.querySelector(".pending")?.replaceChildren("Loading…");
  try {
    put(element, await ask(address));
  } catch (error) {
    complain(element, /** @type {Error} */ (error).message);
  }
  element.ariaBusy = null;
}

/**
 * @param {HTMLElement} element
 * @param {DocumentFragment} content
 */
function put(element, content) {
  if (unfold.ariaPressed === "true") content.querySelectorAll("details").forEach((fold) => (fold.open = true));
  watch(content);
  if (element.dataset.load) {
    delete element.dataset.load;
    element.replaceChildren(content);
    if (target?.contains(element)) markFound(target);
    return;
  }
  // What is being read stays where it is, though entries come in above it.
  const anchor = element.matches(".earlier") ? element.nextElementSibling : null;
  const top = anchor?.getBoundingClientRect().top ?? 0;
  const heir = element === document.activeElement ? content.querySelector("[data-stop], a") : null;
  element.replaceWith(content);
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * @param {HTMLElement} element
 * @param {string} text
 */
function complain(element, text) {
  const again = Object.assign(document.createElement("button"), { textContent: "Try again" });
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  notice.append(text, again);
  again.addEventListener("click", () => {
    notice.remove();
    void load(element);
  });
  element.querySelector(".pending")?.remove();
  if (element.previousElementSibling?.role === "alert") element.previousElementSibling.remove();
  element.before(notice);
}

/**
 * Marks the words that a search found, which the address has as `mark`, and gives the first.
 * @param {Element} entry
 */
function markFound(entry) {
  const words = new URLSearchParams(location.search).getAll("mark").filter(Boolean);
  const ranges = [];
  const texts = document.createTreeWalker(entry, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text instanceof Text; text = texts.nextNode()) {
    for (const word of words) {
      for (let at = text.data.indexOf(word); at >= 0 && ranges.length < 500; at = text.data.indexOf(word, at + 1)) {
        const range = new Range();
        range.setStart(text, at);
        range.setEnd(text, at + word.length);
        ranges.push(range);
      }
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges));
  const first = ranges.find((it) => !it.startContainer.parentElement?.closest("summary, header"));
  const box = first?.startContainer.parentElement?.closest("pre, .diff, .prose");
  if (first && box) box.scrollTop += first.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
  return first;
}

document.addEventListener("toggle", ({ target: fold }) => fold instanceof HTMLDetailsElement && fold.open && watch(fold), true);

document.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("[data-more]");
  if (!(link instanceof HTMLElement)) return;
  event.preventDefault();
  void load(link);
});

unfold.hidden = false;
unfold.addEventListener("click", () => {
  const open = unfold.ariaPressed !== "true";
  unfold.ariaPressed = String(open);
  document.querySelectorAll("details.fold").forEach((fold) => fold.toggleAttribute("open", open));
});

// After Back, the browser knows better where the reader was.
const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
const found = target && markFound(target);
if (target && visit?.type !== "back_forward") {
  target.scrollIntoView();
  scrollBy(0, Math.max(0, (found?.getBoundingClientRect().top ?? 0) - innerHeight * 0.85));
  /** @type {HTMLElement | null} */ (target.querySelector("[data-stop]"))?.focus({ preventScroll: true });
} else if (location.hash === "#end") document.getElementById("end")?.scrollIntoView();

watch(document);
for (const element of document.querySelectorAll("[data-eager]")) void load(/** @type {HTMLElement} */ (element));
