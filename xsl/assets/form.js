// Spares a form the trips to the server that its buttons for rows and look-ups make without script.
"use strict";

(() => {
  const form = document.querySelector("form.form");
  if (!form) return;
  const announce = (text) => (form.querySelector("[data-announcer]").textContent = text);
  const CONTROL = "input:not([type=hidden]), select, textarea";

  // Rows. A row's key is part of the names and ids within it, and is 0 in a list's template.

  function partsOf(list) {
    const part = (selector) => list.querySelector(`:scope > ${selector}`);
    return { keys: part("input"), rows: part(".rows"), template: part("template"), add: part("button") };
  }

  function renumber(row, list, key) {
    const [name, id] = [list.dataset.list, list.id.replace(/^f-/, "")];
    const inName = (text) => text.replace(`${name}[0]`, () => `${name}[${key}]`);
    const inId = (text) => text.replace(`${id}:0`, () => `${id}:${key}`);
    for (const element of row.querySelectorAll("*")) {
      for (const attribute of element.attributes) {
        const isName = attribute.name === "value" ? element.matches("button") : ["name", "data-list"].includes(attribute.name);
        if (isName) attribute.value = inName(attribute.value);
        if (["id", "for", "aria-describedby", "formaction"].includes(attribute.name)) attribute.value = inId(attribute.value);
      }
    }
  }

  const removerOf = (row) => row.querySelector(":scope > button");

  // Brings the list's hidden keys, its captions and its buttons in line with its rows.
  function settle(list) {
    const { keys, rows, add } = partsOf(list);
    const isSingle = "single" in list.dataset;
    keys.value = [...rows.children].map((row) => removerOf(row).value.match(/\[(\d+)\]$/)[1]).join(" ");
    add.hidden = isSingle && rows.children.length > 0;
    [...rows.children].forEach((row, index) => {
      const caption = list.getAttribute("aria-label") + (isSingle ? "" : ` ${index + 1}`);
      row.querySelector(":scope > * > :is(legend, label)").firstChild.data = caption;
      removerOf(row).setAttribute("aria-label", `Remove ${caption}`);
      removerOf(row).disabled = "required" in list.dataset && rows.children.length === 1;
    });
  }

  function addRow(list) {
    const { rows, template } = partsOf(list);
    const row = document.importNode(template.content.firstElementChild, true);
    renumber(row, list, template.dataset.next++);
    rows.append(row);
    settle(list);
    (row.querySelector(CONTROL) ?? removerOf(row)).focus();
    announce(`${list.getAttribute("aria-label")} added`);
  }

  function removeRow(list, row) {
    const neighbour = row.nextElementSibling ?? row.previousElementSibling;
    row.remove();
    settle(list);
    (neighbour?.querySelector(CONTROL) ?? partsOf(list).add).focus();
    announce(`${list.getAttribute("aria-label")} removed`);
  }

  form.addEventListener("click", (event) => {
    const button = event.target.closest("button[name='m:add'], button[name='m:remove']");
    const list = button?.closest(".list");
    // A list inside a row that was added here has no template, so the server sees to it.
    if (!list || !partsOf(list).template) return;
    event.preventDefault();
    if (button.name === "m:add") addRow(list);
    else removeRow(list, button.closest(".row"));
  });

  // Files. The server would refuse one that is too large only once it had been sent.

  form.addEventListener("change", ({ target }) => {
    if (!target.matches("input[data-limit]")) return;
    const isTooLarge = target.files[0]?.size > Number(target.dataset.limit);
    const error = Object.assign(document.createElement("p"), { className: "error", textContent: target.dataset.tooLarge });
    document.getElementById(`${target.id}-news`).replaceChildren(...(isTooLarge ? [error] : []));
    target.ariaInvalid = isTooLarge ? "true" : null;
    if (isTooLarge) target.value = "";
  });

  // Look-ups. The server makes the whole form anew, and only what it has looked up is taken from that.

  let refreshing;

  async function refresh(changed) {
    refreshing?.abort();
    refreshing = new AbortController();
    const typed = [...new FormData(form)].filter(([, value]) => typeof value === "string");
    const body = new URLSearchParams([...typed, ["m:refresh", ""]]);
    const request = { method: "POST", headers: { Accept: "text/html" }, body, signal: refreshing.signal };
    const answer = await fetch(form.getAttribute("action"), request);
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (!fresh.querySelector("form.form")) return;

    for (const control of form.querySelectorAll("[data-refreshes], [data-looked-up]")) {
      const [news, newer] = [document, fresh].map((page) => page.getElementById(`${control.id}-news`));
      // An error stays until its own field changes.
      if (!news || !newer || (control !== changed && news.querySelector(".error"))) continue;
      if (news.innerHTML !== newer.innerHTML) news.replaceChildren(...newer.childNodes);
      control.ariaInvalid = fresh.getElementById(control.id).getAttribute("aria-invalid");
    }
    renewOptions(fresh, changed);
  }

  function renewOptions(fresh, changed) {
    const valuesOf = (control) => [...(control.options ?? [])].map((option) => option.value).filter(Boolean).join("\n");
    form.querySelectorAll("datalist").forEach((list) => list.remove());
    form.append(...fresh.querySelectorAll("datalist"));
    for (const newer of fresh.querySelectorAll("[data-looked-up]")) {
      const control = document.getElementById(newer.id);
      if (!control || control === changed) continue;
      if (newer.matches("input") && control.matches("input")) {
        control.setAttribute("list", newer.getAttribute("list"));
      } else if (valuesOf(control) !== valuesOf(newer)) {
        const hadFocus = control === document.activeElement;
        // The reader may have gone on while the answer was under way.
        newer.value = control.value;
        control.replaceWith(newer);
        if (hadFocus) newer.focus();
      }
    }
    for (const blank of fresh.querySelectorAll(".list > template")) {
      const list = document.getElementById(blank.parentElement.id);
      if (list) partsOf(list).template?.content.replaceChildren(blank.content);
    }
  }

  form.addEventListener("change", ({ target }) => {
    // If the look-up does not get through, submitting will say why.
    if (target.matches("[data-refreshes], input[data-looked-up]")) refresh(target).catch(() => {});
  });
})();
