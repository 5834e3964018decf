// Marks the words that a search found, which the address has as `mark`. What has `data-whole` shows
// only a part of the plain text at that address.

const words = [...new Set(new URLSearchParams(location.search).getAll("mark"))].filter(Boolean);
const MAX_MARKS = 200;
/** How many characters are shown on either side of a word that is beyond a cut. */
const CONTEXT = 300;

/**
 * @param {Element} entry
 * @param {string} word
 */
function rangesOf(entry, word) {
  const ranges = [];
  const texts = document.createTreeWalker(entry, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text instanceof Text; text = texts.nextNode()) {
    for (let at = text.data.indexOf(word); at >= 0 && ranges.length < MAX_MARKS; at = text.data.indexOf(word, at + 1)) {
      // The viewer's own remarks are not part of the session.
      if (text.parentElement?.closest(".cut")) break;
      const range = new Range();
      range.setStart(text, at);
      range.setEnd(text, at + word.length);
      ranges.push(range);
    }
  }
  return ranges;
}

/**
 * Gives the marks of each word.
 * @param {Element} entry
 */
export function mark(entry) {
  const marks = words.map((word) => rangesOf(entry, word));
  CSS.highlights?.set("found", new Highlight(...marks.flat()));
  return marks;
}

/**
 * Scrolls to where the rarest word first is.
 * @param {Element} entry
 */
export function reveal(entry) {
  const marks = mark(entry).map((ranges) => ranges.filter((it) => !it.startContainer.parentElement?.closest("summary, header")));
  const first = marks.filter((ranges) => ranges.length > 0).toSorted((a, b) => a.length - b.length)[0]?.[0];
  if (!first) return;
  const box = first.startContainer.parentElement?.closest("pre, .diff, .prose");
  if (box) box.scrollTop += first.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
  scrollBy(0, Math.max(0, first.getBoundingClientRect().top - innerHeight * 0.75));
}

/**
 * Adds the text around each word that is only in what the entry leaves out.
 * @param {Element} entry
 */
export async function findBeyondCuts(entry) {
  const missing = new Set(words.filter((word) => rangesOf(entry, word).length === 0));
  for (const cut of /** @type {NodeListOf<HTMLElement>} */ (entry.querySelectorAll("[data-whole]"))) {
    if (missing.size === 0) break;
    const found = await excerpts(cut.dataset.whole ?? "", missing).catch(() => []);
    if (found.length === 0) continue;
    const beyond = Object.assign(document.createElement("div"), { className: "beyond" });
    beyond.append(
      Object.assign(document.createElement("p"), { className: "cut", textContent: "Found in the part that is not shown" }),
      ...found.map((text) => Object.assign(document.createElement("pre"), { textContent: `…${text}…` })),
    );
    cut.after(beyond);
  }
  mark(entry);
}

/**
 * Reads a text of any size in pieces, until it has found the `missing` words, which it takes out of the set.
 * @param {string} address
 * @param {Set<string>} missing
 */
async function excerpts(address, missing) {
  const { ok, body } = await fetch(address);
  if (!ok || !body) return [];
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const reach = CONTEXT + Math.max(...[...missing].map((word) => word.length));
  const found = [];
  for (let text = "", isDone = false; !isDone && missing.size > 0; text = text.slice(-2 * reach)) {
    const piece = await reader.read();
    [text, isDone] = [text + (piece.value ?? ""), piece.done];
    for (const word of missing) {
      const at = text.indexOf(word);
      if (at < 0 || (!isDone && at + reach > text.length)) continue;
      const excerpt = text.slice(Math.max(0, at - CONTEXT), at + word.length + CONTEXT);
      found.push(excerpt);
      missing.forEach((other) => excerpt.includes(other) && missing.delete(other));
    }
  }
  await reader.cancel();
  return found;
}
