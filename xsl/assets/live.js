// Keeps a screen up to date, by asking every few seconds whether it has changed. A hidden tab does not ask, and no
// connection is held open. The template `live` of components.xsl writes what this needs.

import { fetchScreen, find } from "./dom.js";

const GIVE_UP_MS = 30_000;

/**
 * @typedef {object} Screen
 * @property {number} everyMs
 * @property {(fresh: Document) => boolean} update Returns false if it could not finish, and then gets the screen again.
 * @property {() => boolean} [isFinal]
 */

/** @param {Screen} screen */
export function keepUpToDate({ everyMs, update, isFinal }) {
  const warning = find(document, "#stale", HTMLElement);
  let isAsking = false;
  let isShutOut = false;

  /** @returns {Promise<boolean>} Whether the screen can be trusted. */
  async function renew() {
    const headers = { "If-None-Match": warning.dataset.stamp ?? "" };
    const { status, screen } = await fetchScreen(location.href, { headers, signal: AbortSignal.timeout(GIVE_UP_MS) });
    // Somebody else may have signed in, in another tab.
    isShutOut =
      status === 200 ? screen.body.dataset.agent !== document.body.dataset.agent : [0, 403, 404].includes(status);
    if (isShutOut || status !== 200) return status === 304;
    const { stamp } = find(screen, "#stale", HTMLElement).dataset;
    if (update(screen)) warning.dataset.stamp = stamp;
    return true;
  }

  async function ask() {
    if (document.hidden || isAsking || isFinal?.()) return;
    isAsking = true;
    // The server may be restarting. The next round asks again.
    warning.hidden = await renew().catch(() => false);
    isAsking = false;
  }

  // Whoever comes back to the tab may have signed in again meanwhile.
  document.addEventListener("visibilitychange", ask);
  setInterval(() => isShutOut || ask(), everyMs);
}

/**
 * Makes an element like its twin in `fresh`. What has not changed is kept, and with it the focus, the selection and how
 * far a diagram is scrolled.
 * @param {string} selector
 * @param {Document} fresh
 */
export function patchPart(selector, fresh) {
  patch(find(document, selector, Element), find(fresh, selector, Element));
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function patch(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const wanted = [...fresh.childNodes];
  // Pairs them from the end, since what comes and goes stands above a diagram.
  for (const child of [...old.childNodes].reverse()) {
    const twin = wanted.pop();
    if (twin) replaceChanged(child, twin);
    else child.remove();
  }
  old.prepend(...wanted);
}

// A control that has the focus must not come to mean something else.
const REPLACED_WHOLE = "a:not([rel=next]), form, time, svg";

/**
 * @param {ChildNode} old
 * @param {ChildNode} fresh
 */
function replaceChanged(old, fresh) {
  // mediator.js rewords times, so their text says nothing.
  const areTimes = old instanceof HTMLTimeElement && fresh instanceof HTMLTimeElement;
  if (areTimes ? old.dateTime === fresh.dateTime : old.isEqualNode(fresh)) return;
  const areAlike = old instanceof Element && fresh instanceof Element && old.tagName === fresh.tagName;
  if (areAlike && !old.matches(REPLACED_WHOLE) && !fresh.matches(REPLACED_WHOLE)) patch(old, fresh);
  else old.replaceWith(fresh);
}
