// Spares a form the trips to the server that it makes without script.

import { refreshAfter } from "./form-look-ups.js";
import { changeRows } from "./form-rows.js";

/**
 * The server would refuse a file that is too large only once it had been sent.
 * @param {HTMLInputElement} input
 */
function checkSize(input) {
  const isTooLarge = (input.files?.[0]?.size ?? 0) > Number(input.dataset.limit);
  const error = Object.assign(document.createElement("p"), { className: "error", textContent: input.dataset.tooLarge });
  document.getElementById(`${input.id}-news`)?.replaceChildren(...(isTooLarge ? [error] : []));
  input.ariaInvalid = isTooLarge ? "true" : null;
  if (isTooLarge) input.value = "";
}

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest("[name='m:add'], [name='m:remove']");
  if (button instanceof HTMLButtonElement && changeRows(button)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target instanceof HTMLInputElement && target.dataset.limit) checkSize(target);
  if (target.matches("[data-refreshes], input[data-looked-up]")) refreshAfter(target);
});
