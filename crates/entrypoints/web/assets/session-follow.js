// Follows a session as it is archived, while its page can be seen.

const PAUSE_MS = 2000;
const REWRITTEN = "This session's file was rewritten. The page shows it as it is now, and what was removed is marked “lost”.";
const GONE = "This session is no longer in the archive. The page shows it as it was.";

/** @typedef {{ changes: () => Promise<string | null>, renew: () => Promise<void>, keepingPlace: (change: () => void) => void }} Page */

/** @param {Page} page */
export function follow({ changes, renew, keepingPlace }) {
  const news = /** @type {HTMLElement} */ (document.getElementById("news"));
  let [timer, isChecking, wasRewritten] = [0, false, false];

  /** Gives what there is to say. */
  async function catchUp() {
    try {
      const change = await changes();
      if (change !== "unchanged") await renew();
      wasRewritten ||= change === "rewritten";
      return wasRewritten ? REWRITTEN : "";
    } catch (error) {
      const { cause, message } = /** @type {Error} */ (error);
      return cause === 404 ? GONE : `New entries cannot be shown. ${message}`;
    }
  }

  async function check() {
    clearTimeout(timer);
    if (document.hidden || isChecking) return;
    isChecking = true;
    const text = await catchUp();
    if (news.textContent !== text) keepingPlace(() => (news.textContent = text));
    isChecking = false;
    timer = window.setTimeout(check, PAUSE_MS);
  }

  document.addEventListener("visibilitychange", check);
  timer = window.setTimeout(check, PAUSE_MS);
}
