// Follows a running import, and shows what a choice of sources would mean before it is saved.

const progress = /** @type {HTMLElement} */ (document.getElementById("progress"));
const form = /** @type {HTMLFormElement} */ (document.getElementById("sources"));
const mode = /** @type {RadioNodeList} */ (form.elements.namedItem("mode"));
const boxes = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[type=checkbox]"));

/** @param {string} address */
async function read(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Puts what `selector` finds in `fresh` in the place of what it finds here. @param {Document} fresh @param {string} selector */
function renew(fresh, selector) {
  const found = fresh.querySelectorAll(selector);
  document.querySelectorAll(selector).forEach((old, index) => old.replaceWith(found[index] ?? old));
}

async function follow() {
  try {
    const fresh = await read(progress.dataset.from ?? "");
    if (fresh.querySelector(".running")) {
      // Only these, so that a screen reader does not say it all again.
      const [bar, now] = [progress, fresh].map((it) => it.querySelector("progress"));
      if (bar && now?.hasAttribute("value")) Object.assign(bar, { max: now.max, value: now.value });
      else bar?.removeAttribute("value");
      renew(fresh, ".running .figure");
      setTimeout(follow, 250);
    } else {
      // Not a reload, which would lose a choice that is not saved yet.
      renew(await read(location.href), "[data-live], [data-starts], #progress > *");
      if (progress.querySelector(".running")) void follow();
    }
  } catch {
    const textContent = "The viewer does not answer. Run “hoarder serve” again and repeat the import. Sessions already archived are kept.";
    progress.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent }));
  }
}

if (progress.querySelector(".running")) void follow();

form.addEventListener("input", ({ target }) => {
  if ([...boxes].some((box) => box === target)) mode.value = "custom";
  if (mode.value === "auto") for (const box of boxes) box.checked = box.hasAttribute("data-installed");
  form.querySelector("footer button")?.classList.add("primary");
  /** @type {HTMLElement} */ (document.getElementById("saving")).textContent = "Not saved yet.";
});
