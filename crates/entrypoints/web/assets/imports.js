// Sends an export, follows a running import, and shows what a choice of sources would mean before it is saved.

const progress = /** @type {HTMLElement} */ (document.getElementById("progress"));
const form = /** @type {HTMLFormElement} */ (document.getElementById("sources"));
const mode = /** @type {RadioNodeList} */ (form.elements.namedItem("mode"));
const boxes = /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[type=checkbox]"));
const pick = /** @type {HTMLButtonElement} */ (document.getElementById("pick"));
const picker = /** @type {HTMLInputElement} */ (document.getElementById("export"));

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

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  for (const button of document.querySelectorAll("[data-starts]")) button.toggleAttribute("disabled", isBusy);
}

/** @param {string} textContent */
function complain(textContent) {
  progress.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", role: "alert", textContent }));
  setBusy(false);
}

/** Shows how far the import is, and gives whether one is running. */
async function showProgress() {
  const fresh = await read(progress.dataset.from ?? "");
  const [bar, now] = [progress, fresh].map((it) => it.querySelector("progress"));
  if (!now) return false;
  if (bar) {
    // Only these, so that a screen reader does not say it all again.
    if (now.hasAttribute("value")) Object.assign(bar, { max: now.max, value: now.value });
    else bar.removeAttribute("value");
    renew(fresh, ".running .figure");
    if (progress.querySelector(".aside")?.textContent !== fresh.querySelector(".aside")?.textContent) renew(fresh, ".running .aside");
  } else {
    progress.replaceChildren(...fresh.body.children);
  }
  return true;
}

/** Not a reload, which would lose a choice that is not saved yet. */
async function showResult() {
  const fresh = await read(location.href);
  progress.replaceChildren(...(fresh.getElementById("progress")?.children ?? []));
  for (const part of document.querySelectorAll("[data-live]")) {
    part.replaceWith(fresh.querySelector(`[data-live="${part.getAttribute("data-live")}"]`) ?? part);
  }
}

/** @param {{ isSending: boolean, refusal?: string }} upload */
async function follow(upload = { isSending: false }) {
  try {
    const { isSending, refusal } = upload;
    if (refusal) return complain(refusal);
    const isRunning = (await showProgress()) || isSending;
    if (!isRunning) await showResult();
    if (isRunning || progress.querySelector(".running")) setTimeout(() => void follow(upload), 250);
    else setBusy(false);
  } catch {
    complain(`${document.body.dataset.noAnswer} Then repeat the import. Sessions already archived are kept.`);
  }
}

/** The browser reads the file from the disk as it sends it. @param {File} file */
async function send(file) {
  if (file.size > Number(picker.dataset.limit)) return complain(picker.dataset.tooLarge ?? "");
  setBusy(true);
  progress.replaceChildren();
  /** @type {{ isSending: boolean, refusal?: string }} */
  const upload = { isSending: true };
  void follow(upload);
  const query = new URLSearchParams({ name: file.name, modified: String(Math.max(file.lastModified, 0)) });
  try {
    const response = await fetch(`${picker.dataset.to}&${query}`, { method: "POST", body: file });
    if (!response.ok) upload.refusal = await response.text();
  } catch {
    upload.refusal = `${file.name} could not be copied. Check that the viewer is running and that the temp folder has room, or run “hoarder import FILE”.`;
  }
  upload.isSending = false;
}

if (progress.querySelector(".running")) void follow();

pick.hidden = false;
pick.addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  const file = picker.files?.[0];
  if (file) void send(file);
  // The same file can then be picked again.
  picker.value = "";
});

form.addEventListener("input", ({ target }) => {
  if ([...boxes].some((box) => box === target)) mode.value = "custom";
  if (mode.value === "auto") for (const box of boxes) box.checked = box.hasAttribute("data-installed");
  form.querySelector("footer button")?.classList.add("primary");
  /** @type {HTMLElement} */ (document.getElementById("saving")).textContent = "Not saved yet.";
});
