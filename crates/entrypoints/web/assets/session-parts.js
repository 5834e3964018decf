// Brings in the rest of a conversation as it comes into view. What has `data-load` is filled from
// that address, and a link with `data-more` gives way to what its address has.

// An address needs the token, which a static import cannot have.
const token = new URL(import.meta.url).search;
const { remember } = /** @type {typeof import("./session-merge.js")} */ (await import(`./session-merge.js${token}`));
const { keepingPlace, openAsBefore } = /** @type {typeof import("./session-place.js")} */ (await import(`./session-place.js${token}`));

const near = new IntersectionObserver(
  (changes) => changes.filter((it) => it.isIntersecting).forEach((it) => void load(/** @type {HTMLElement} */ (it.target))),
  { rootMargin: "1200px 0px" },
);
/** @type {WeakMap<Element, Promise<void>>} */
const loading = new WeakMap();

/** @param {ParentNode} root */
function unloaded(root) {
  const all = /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[data-load], .more"));
  return [...all].filter((element) => !element.matches("details:not([open]) *"));
}

/** @param {ParentNode} root */
export function watch(root) {
  unloaded(root).forEach((element) => near.observe(element));
}

/**
 * Loads what is open in `root`, and then the sidecars in that.
 * @param {Element} root
 */
export async function fill(root) {
  await Promise.all(unloaded(root).map(load));
  await Promise.all(unloaded(root).filter((element) => element.matches(".output")).map(load));
}

/**
 * The text at an address, if it is plain, or else its markup. It throws what to tell the user.
 * @param {string} address
 */
export async function ask(address) {
  const template = document.createElement("template");
  const answer = await fetch(address).then(
    async (it) => ({ ok: it.ok, status: it.status, isHtml: it.headers.get("content-type")?.startsWith("text/html"), text: await it.text() }),
  ).catch(() => undefined);
  if (!answer) throw new Error(document.body.dataset.noAnswer);
  if (answer.isHtml) template.innerHTML = answer.text;
  else template.content.append(answer.text);
  if (answer.ok) {
    remember(template.content);
    openAsBefore(template.content);
    return template.content;
  }
  template.content.querySelectorAll("a").forEach((link) => link.remove());
  const reason = answer.isHtml ? [...template.content.querySelectorAll("p")].map((it) => it.textContent).join(". ") : answer.text;
  throw new Error(reason, { cause: answer.status });
}

/** @param {HTMLElement} element */
function load(element) {
  near.unobserve(element);
  const running = loading.get(element) ?? fetchInto(element).finally(() => loading.delete(element));
  loading.set(element, running);
  return running;
}

/** @param {HTMLElement} element */
async function fetchInto(element) {
  const address = element.dataset.load ?? element.dataset.more;
  if (!address) return;
  element.ariaBusy = "true";
  element.querySelector(".pending")?.replaceChildren("Loading…");
  try {
    const content = await ask(address);
    keepingPlace(() => put(element, content));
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
  watch(content);
  if (element.dataset.load) {
    element.dataset.loaded = element.dataset.load;
    delete element.dataset.load;
    element.replaceChildren(content);
    element.dispatchEvent(new Event("filled", { bubbles: true }));
    return;
  }
  const heir = element === document.activeElement ? content.querySelector("[data-stop], a") : null;
  element.replaceWith(content);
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

document.addEventListener("toggle", ({ target: fold }) => fold instanceof HTMLDetailsElement && fold.open && watch(fold), true);

document.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("[data-more]");
  if (!(link instanceof HTMLElement)) return;
  event.preventDefault();
  void load(link);
});

for (const element of document.querySelectorAll("[data-eager]")) void load(/** @type {HTMLElement} */ (element));
