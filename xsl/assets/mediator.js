// Small comforts for every screen. Each screen works without them.

import { findAll } from "./dom.js";

document.documentElement.classList.add("js");

// Forms. A field hides the form's property of the same name, and a workflow may well have a `$dataset`.

// Long enough for a double click and a slow answer. After it, a post that was stopped can be sent again.
const SENDING_MS = 10_000;

/** @param {Element} form */
const release = (form) => form.removeAttribute("data-sending");

// On the window, this comes after a screen's own listeners, which may have taken the form over.
window.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement)) return;
  const question = event.submitter?.dataset.confirm ?? form.getAttribute("data-confirm");
  if (form.hasAttribute("data-sending") || (question && !window.confirm(question))) {
    event.preventDefault();
  } else if (form.getAttribute("method")?.toLowerCase() === "post") {
    // A disabled button would lose the focus, and its value would not be sent.
    form.setAttribute("data-sending", "");
    setTimeout(release, SENDING_MS, form);
  }
});

// The Back button may bring a page back just as it was left. The first `pageshow` may come after a quick click.
window.addEventListener("pageshow", ({ persisted }) => {
  if (persisted) document.querySelectorAll("form[data-sending]").forEach(release);
});

// Times, worded as times.xsl words them

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });
// The reader's clock may be wrong.
const serverAhead = Date.parse(document.body.dataset.now ?? "") - Date.now() || 0;

/** @param {number} seconds */
function span(seconds) {
  const [minutes, hours, days] = [60, 3600, 86400].map((unit) => Math.round(seconds / unit));
  if (seconds < 60) return "under 1 min";
  if (minutes < 60) return `${minutes} min`;
  return hours < 24 ? `${hours} h` : `${days} d`;
}

/** @param {number} at */
function relative(at) {
  const ahead = (at - Date.now() - serverAhead) / 1000;
  // What has just happened may seem to lie ahead, by as long as the page took to arrive.
  if (ahead > 5) return `in ${span(ahead)}`;
  return ahead > -60 ? "just now" : `${span(-ahead)} ago`;
}

function showTimes() {
  for (const time of findAll(document, "time[data-relative], time[data-exact]", HTMLTimeElement)) {
    const at = Date.parse(time.dateTime);
    if (Number.isNaN(at)) continue;
    const text = "relative" in time.dataset ? relative(at) : exact.format(at);
    time.title = full.format(at);
    // Unlike `textContent`, this does not wake the observer below.
    if (time.firstChild instanceof Text && time.firstChild.data !== text) time.firstChild.data = text;
  }
}

showTimes();
setInterval(showTimes, 30_000);
new MutationObserver(showTimes).observe(document.body, { childList: true, subtree: true });
