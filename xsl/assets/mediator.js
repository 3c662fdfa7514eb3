// Small comforts for every screen. Each screen works without them.
"use strict";

(() => {
  document.documentElement.classList.add("js");

  // Forms

  // Long enough for a double click and a slow answer. After it, a post that was stopped can be sent again.
  const SENDING_MS = 10_000;
  const release = (form) => delete form.dataset.sending;

  // On the window, this comes after a screen's own listeners, which may have taken the form over.
  window.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented) return;
    const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
    if ("sending" in form.dataset || (question && !window.confirm(question))) {
      event.preventDefault();
    } else if (form.getAttribute("method")?.toLowerCase() === "post") {
      // A disabled button would lose the focus, and its value would not be sent.
      form.dataset.sending = "";
      setTimeout(release, SENDING_MS, form);
    }
  });

  // The Back button may bring a page back just as it was left.
  window.addEventListener("pageshow", () => document.querySelectorAll("form[data-sending]").forEach(release));

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-autosubmit]")) target.form.requestSubmit();
  });

  // Times, worded as times.xsl words them

  const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  const full = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });
  // The reader's clock may be wrong.
  const serverAhead = Date.parse(document.body.dataset.now) - Date.now() || 0;

  function span(seconds) {
    const [minutes, hours, days] = [60, 3600, 86400].map((unit) => Math.round(seconds / unit));
    if (seconds < 60) return "under 1 min";
    if (minutes < 60) return `${minutes} min`;
    return hours < 24 ? `${hours} h` : `${days} d`;
  }

  function relative(at) {
    const ahead = (at - Date.now() - serverAhead) / 1000;
    // What has just happened may seem to lie ahead, by as long as the page took to arrive.
    if (ahead > 5) return `in ${span(ahead)}`;
    return ahead > -60 ? "just now" : `${span(-ahead)} ago`;
  }

  function showTimes() {
    for (const time of document.querySelectorAll("time[data-relative], time[data-exact]")) {
      const at = Date.parse(time.dateTime);
      if (Number.isNaN(at)) continue;
      const text = "relative" in time.dataset ? relative(at) : exact.format(at);
      time.title = full.format(at);
      // Unlike `textContent`, this does not wake the observer below.
      if (time.firstChild.data !== text) time.firstChild.data = text;
    }
  }

  showTimes();
  setInterval(showTimes, 30_000);
  new MutationObserver(showTimes).observe(document.body, { childList: true, subtree: true });
})();
