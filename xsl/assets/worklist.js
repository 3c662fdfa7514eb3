// Keeps the worklist up to date.

import { find, findAll } from "./dom.js";
import { keepUpToDate, patchPart } from "./live.js";

// Rows must not move from under a pointer that is on its way to a button.
const POINTER_REST_MS = 1500;

const list = find(document, "#work", HTMLElement);
let pointerMovedAt = -Infinity;

/** @param {Element} element */
const hasFocus = (element) => element.contains(document.activeElement);
/** @param {ParentNode} root */
const rowsOf = (root) => findAll(root, "#work tr[data-key]", HTMLElement);
/** @param {HTMLElement[]} rows */
const byKey = (rows) => new Map(rows.map((row) => [row.dataset.key, row]));

/**
 * Changes only the rows that differ, so that focus, selection and a screen reader's place survive. The row with the
 * focus stays even if it has gone. Rows never change their order, so none has to move.
 * @param {Element} body
 * @param {HTMLElement[]} freshRows
 * @returns {boolean} False if the focus has kept it from finishing.
 */
function updateRows(body, freshRows) {
  const wanted = byKey(freshRows);
  /** @param {HTMLElement} row */
  const isCurrent = (row) => wanted.get(row.dataset.key)?.dataset.state === row.dataset.state;
  for (const row of rowsOf(body)) if (!isCurrent(row) && !hasFocus(row)) row.remove();
  const kept = byKey(rowsOf(body));
  let following = body.firstChild;
  for (const [key, fresh] of wanted) {
    following = (kept.get(key) ?? body.insertBefore(fresh, following)).nextSibling;
  }
  return [...kept.values()].every(isCurrent);
}

/**
 * @param {Document} fresh
 * @returns {boolean} False if the focus has kept it from finishing.
 */
function updateList(fresh) {
  const [body, freshRows] = [list.querySelector("tbody"), rowsOf(fresh)];
  if (body && freshRows.length > 0) return updateRows(body, freshRows);
  if (body && hasFocus(body)) return false;
  patchPart("#work", fresh);
  return true;
}

/** @param {HTMLElement[]} arrivals */
function announce(arrivals) {
  for (const row of arrivals) row.classList.add("is-new");
  const { length } = arrivals;
  const news = find(document, "#work-news", HTMLElement);
  if (length > 0) news.textContent = `${length} new ${length === 1 ? "activity" : "activities"}`;
}

list.addEventListener("pointermove", () => {
  pointerMovedAt = performance.now();
});

keepUpToDate({
  everyMs: 4000,
  update(fresh) {
    if (performance.now() - pointerMovedAt < POINTER_REST_MS) return false;
    const known = byKey(rowsOf(list));
    const isFinished = updateList(fresh);
    patchPart("#work-total", fresh);
    patchPart("#work-paging", fresh);
    announce(rowsOf(list).filter((row) => !known.has(row.dataset.key)));
    return isFinished;
  },
});

// On a phone, options that are not in use would push the work off the screen.
const options = find(document, "#work-options", HTMLDetailsElement);
const isInUse = findAll(options, "select", HTMLSelectElement).some((select) => select.value);
options.open = isInUse || !matchMedia("(max-width: 44rem)").matches;
