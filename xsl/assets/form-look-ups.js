// Renews a form's look-ups. The server makes the whole form anew, and only what it has looked up is taken from that.

import { fetchScreen, find, findAll } from "./dom.js";

/**
 * The ids of the controls that have changed since the last answer. One request may replace several.
 * @type {Set<string>}
 */
const unanswered = new Set();
let asking = new AbortController();

const controls = () => findAll(document, "form.form :is([data-refreshes], [data-looked-up])", HTMLElement);

/**
 * @param {HTMLElement} changed
 * @returns {Promise<void>}
 */
export async function refreshAfter(changed) {
  unanswered.add(changed.id);
  asking.abort();
  asking = new AbortController();
  const sent = new Set(controls());
  // If the look-up does not get through, submitting will say why.
  const fresh = await fetchForm(asking.signal).catch(() => null);
  if (!fresh?.querySelector("form.form")) return;
  // The answer knows nothing of a row that was added meanwhile.
  if (controls().some((control) => !sent.has(control))) return refreshAfter(changed);
  for (const control of controls()) renewNews(control, fresh);
  unanswered.clear();
  renewOptions(fresh, changed);
  renewTemplates(fresh);
}

/** @param {AbortSignal} signal */
async function fetchForm(signal) {
  const form = find(document, "form.form", HTMLFormElement);
  const body = new URLSearchParams({ "m:refresh": "" });
  for (const [name, value] of new FormData(form)) if (typeof value === "string") body.append(name, value);
  const { screen } = await fetchScreen(form.getAttribute("action") ?? "", { method: "POST", body, signal });
  return screen;
}

/**
 * @param {HTMLElement} control
 * @param {Document} fresh
 */
function renewNews(control, fresh) {
  const [news, newer] = [document, fresh].map((screen) => screen.getElementById(`${control.id}-news`));
  // An error stays until its own field changes.
  if (!news || !newer || (!unanswered.has(control.id) && news.querySelector(".error"))) return;
  if (!news.isEqualNode(newer)) news.replaceChildren(...newer.childNodes);
  control.ariaInvalid = fresh.getElementById(control.id)?.getAttribute("aria-invalid") ?? null;
}

/** @param {Element} control */
const valuesOf = (control) =>
  findAll(control, "option:not([value=''])", HTMLOptionElement)
    .map((option) => option.value)
    .join("\n");

/** @param {Element | null} element */
const isControl = (element) => element instanceof HTMLInputElement || element instanceof HTMLSelectElement;

/**
 * @param {Document} fresh
 * @param {HTMLElement} changed
 */
function renewOptions(fresh, changed) {
  for (const list of document.querySelectorAll("form.form datalist")) list.remove();
  find(document, "[data-announcer]", HTMLElement).before(...fresh.querySelectorAll("form.form datalist"));
  for (const newer of fresh.querySelectorAll("[data-looked-up]")) {
    const control = document.getElementById(newer.id);
    if (!isControl(control) || !isControl(newer) || control === changed) continue;
    if (newer instanceof HTMLInputElement && control instanceof HTMLInputElement) {
      control.setAttribute("list", newer.getAttribute("list") ?? "");
    } else if (valuesOf(control) !== valuesOf(newer)) {
      const hadFocus = control === document.activeElement;
      // The reader may have gone on while the answer was under way.
      newer.value = control.value;
      control.replaceWith(newer);
      if (hadFocus) newer.focus();
    }
  }
}

/** @param {Document} fresh */
function renewTemplates(fresh) {
  for (const blank of findAll(fresh, ".list > template", HTMLTemplateElement)) {
    const template = document.getElementById(blank.parentElement?.id ?? "")?.querySelector(":scope > template");
    if (template instanceof HTMLTemplateElement) template.content.replaceChildren(blank.content);
  }
}
