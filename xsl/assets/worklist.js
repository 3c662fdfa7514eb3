// Keeps the worklist up to date, by asking every few seconds whether it has changed. A hidden tab does not ask, and
// no connection is held open.
"use strict";

(() => {
  const ASK_EVERY_MS = 4000;
  const GIVE_UP_MS = 30_000;
  // Rows must not move from under a pointer that is on its way to a button.
  const POINTER_REST_MS = 1500;

  const byId = (id) => document.getElementById(id);
  const list = byId("work");
  const hasFocus = (element) => element.contains(document.activeElement);
  const rowsOf = (element) => [...element.querySelectorAll("tr[data-key]")];
  let pointerMovedAt = -Infinity;
  let isAsking = false;

  // Changes only the rows that differ, so that focus, selection and a screen reader's place survive. The row with the
  // focus stays even if it has gone. Rows never change their order, so none has to move.
  function updateRows(body, freshRows) {
    const wanted = new Map(freshRows.map((row) => [row.dataset.key, row]));
    const isCurrent = (row) => wanted.get(row.dataset.key)?.dataset.state === row.dataset.state;
    rowsOf(body).filter((row) => !isCurrent(row) && !hasFocus(row)).forEach((row) => row.remove());
    const kept = new Map(rowsOf(body).map((row) => [row.dataset.key, row]));
    let previous = null;
    for (const [key, fresh] of wanted) {
      if (!kept.has(key)) body.insertBefore(fresh, previous ? previous.nextSibling : body.firstChild);
      previous = kept.get(key) ?? fresh;
    }
    return [...kept.values()].every(isCurrent);
  }

  // Like `updateRows`, it returns false if the focus has kept it from finishing.
  function replaceContent(element, fresh) {
    if (element.isEqualNode(fresh)) return true;
    if (hasFocus(element)) return false;
    element.replaceChildren(...fresh.childNodes);
    return true;
  }

  function announce(arrivals) {
    arrivals.forEach((row) => row.classList.add("is-new"));
    const { length } = arrivals;
    if (length > 0) byId("work-news").textContent = `${length} new ${length === 1 ? "activity" : "activities"}`;
  }

  function update(page) {
    const fresh = page.getElementById("work");
    const known = new Set(rowsOf(list).map((row) => row.dataset.key));
    const [body, freshRows] = [list.querySelector("tbody"), rowsOf(fresh)];
    const parts = [...document.querySelectorAll("[data-live]")];
    const finished = [
      body && freshRows.length > 0 ? updateRows(body, freshRows) : replaceContent(list, fresh),
      ...parts.map((part) => replaceContent(part, page.getElementById(part.id))),
    ];
    announce(rowsOf(list).filter((row) => !known.has(row.dataset.key)));
    // With the old stamp, the next answer brings the page again.
    if (finished.every(Boolean)) list.dataset.stamp = fresh.dataset.stamp;
  }

  async function ask() {
    if (document.hidden || isAsking) return;
    isAsking = true;
    try {
      const answer = await fetch(location.href, {
        headers: { Accept: "text/html", "If-None-Match": list.dataset.stamp },
        redirect: "manual",
        signal: AbortSignal.timeout(GIVE_UP_MS),
      });
      byId("work-signed-out").hidden = answer.type !== "opaqueredirect";
      if (!answer.ok) return;
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      if (performance.now() - pointerMovedAt > POINTER_REST_MS) update(page);
    } catch (error) {
      // The server may be restarting. The next round asks again.
      console.debug(error);
    } finally {
      isAsking = false;
    }
  }

  // On a phone, options that are not in use would push the work off the screen.
  const options = byId("work-options");
  const isInUse = [...options.querySelectorAll("select")].some((select) => select.value);
  options.open = isInUse || !matchMedia("(max-width: 44rem)").matches;

  list.addEventListener("pointermove", () => (pointerMovedAt = performance.now()));
  document.addEventListener("visibilitychange", ask);
  setInterval(() => byId("work-signed-out").hidden && ask(), ASK_EVERY_MS);
})();
