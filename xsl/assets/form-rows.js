// Adds and removes a list's rows. A row's key is part of the names and ids within it, and is 0 in the list's template.

import { find, findAll } from "./dom.js";

/** @param {Element} row */
const firstControl = (row) => findAll(row, "input:not([type=hidden]), select, textarea", HTMLElement).at(0);
/** @param {Element} listOrRow Its own button adds to a list, and removes a row. */
const buttonOf = (listOrRow) => find(listOrRow, ":scope > button", HTMLButtonElement);
/** @param {Element} list */
const rowsOf = (list) => findAll(list, ":scope > .rows > *", HTMLElement);

/**
 * Does what a button asks for, and says whether it could.
 * @param {HTMLButtonElement} button
 */
export function changeRows(button) {
  const [list, row] = [button.closest(".list"), button.closest(".row")];
  const template = list?.querySelector(":scope > template");
  // A list inside a row that was added here has no template, so the server sees to it.
  if (!(list instanceof HTMLElement && template instanceof HTMLTemplateElement)) return false;
  if (row && button.name === "m:remove") removeRow(list, row);
  else addRow(list, template);
  return true;
}

/**
 * @param {HTMLElement} list
 * @param {HTMLTemplateElement} template
 */
function addRow(list, template) {
  const row = document.importNode(find(template.content, "*", HTMLElement), true);
  const key = Number(template.dataset.next);
  template.dataset.next = String(key + 1);
  renumber(row, list, key);
  find(list, ":scope > .rows", HTMLElement).append(row);
  settle(list, "added");
  (firstControl(row) ?? buttonOf(row)).focus();
}

/**
 * @param {HTMLElement} list
 * @param {Element} row
 */
function removeRow(list, row) {
  const neighbour = row.nextElementSibling ?? row.previousElementSibling;
  row.remove();
  settle(list, "removed");
  ((neighbour && firstControl(neighbour)) ?? buttonOf(list)).focus();
}

/**
 * @param {Element} row
 * @param {HTMLElement} list
 * @param {number} key
 */
function renumber(row, list, key) {
  const [name, id] = [list.dataset.list, list.id.replace(/^f-/, "")];
  for (const element of row.querySelectorAll("*")) {
    const withName = ["name", "data-list", ...(element.matches("button") ? ["value"] : [])];
    for (const attribute of element.attributes) {
      if (withName.includes(attribute.name)) {
        attribute.value = attribute.value.replace(`${name}[0]`, () => `${name}[${key}]`);
      } else if (["id", "for", "aria-describedby", "formaction"].includes(attribute.name)) {
        attribute.value = attribute.value.replace(`${id}:0`, () => `${id}:${key}`);
      }
    }
  }
}

/**
 * Brings the list's hidden keys, its captions and its buttons in line with its rows, and tells a screen reader.
 * @param {HTMLElement} list
 * @param {string} happened
 */
function settle(list, happened) {
  const [rows, isSingle] = [rowsOf(list), "single" in list.dataset];
  const keys = rows.map((row) => buttonOf(row).value.match(/\[(\d+)\]$/)?.[1]);
  find(list, ":scope > input", HTMLInputElement).value = keys.join(" ");
  buttonOf(list).hidden = isSingle && rows.length > 0;
  for (const [index, row] of rows.entries()) {
    const caption = `${list.ariaLabel}${isSingle ? "" : ` ${index + 1}`}`;
    row.querySelector(":scope > * > :is(legend, label)")?.firstChild?.replaceWith(caption);
    buttonOf(row).ariaLabel = `Remove ${caption}`;
    buttonOf(row).disabled = "required" in list.dataset && rows.length === 1;
  }
  find(document, "[data-announcer]", HTMLElement).textContent = `${list.ariaLabel} ${happened}`;
}
