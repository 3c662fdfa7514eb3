// Keeps an instance's page up to date until it ends, by asking every few seconds whether it has changed. A hidden tab
// does not ask, and no connection is held open.
"use strict";

(() => {
  const ASK_EVERY_MS = 2000;
  const GIVE_UP_MS = 30_000;
  const PARTS = [".page-header", "#instance"];

  const instance = document.getElementById("instance");
  let isAsking = false;

  function replaceChanged(old, fresh) {
    // mediator.js rewords times, so their text says nothing.
    const isSame = old.nodeName === "TIME" ? old.dateTime === fresh.dateTime : old.isEqualNode(fresh);
    if (isSame) return;
    // A control is replaced whole: one that has the focus must not come to mean something else.
    const canPatch = old.nodeName === fresh.nodeName && old instanceof Element && !old.matches("a, form, time, svg");
    canPatch ? patch(old, fresh) : old.replaceWith(fresh);
  }

  // Keeps what has not changed, and with it the focus, the selection and how far a diagram is scrolled.
  function patch(old, fresh) {
    old.getAttributeNames().filter((name) => !fresh.hasAttribute(name)).forEach((name) => old.removeAttribute(name));
    for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
    const [children, wanted] = [[...old.childNodes], [...fresh.childNodes]];
    // Pairs them from the end, since what comes and goes stands above the diagram.
    while (children.length > 0 && wanted.length > 0) replaceChanged(children.pop(), wanted.pop());
    children.forEach((child) => child.remove());
    old.prepend(...wanted);
  }

  async function update() {
    const answer = await fetch(location.href, {
      headers: { Accept: "text/html", "If-None-Match": instance.dataset.stamp },
      redirect: "manual",
      signal: AbortSignal.timeout(GIVE_UP_MS),
    });
    if (!answer.ok) return answer.status === 304;
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    PARTS.forEach((part) => patch(document.querySelector(part), page.querySelector(part)));
    return true;
  }

  async function ask() {
    if (document.hidden || isAsking || ["completed", "cancelled"].includes(instance.dataset.state)) return;
    isAsking = true;
    // The server may be restarting. The next round asks again.
    document.getElementById("instance-stale").hidden = await update().catch(() => false);
    isAsking = false;
  }

  document.addEventListener("visibilitychange", ask);
  setInterval(ask, ASK_EVERY_MS);
})();
