// Keeps an instance's page up to date until it ends.

import { keepUpToDate, patchPart } from "./live.js";

keepUpToDate({
  everyMs: 2000,
  isFinal: () => document.querySelector("#instance:is([data-state=completed], [data-state=cancelled])") !== null,
  update(fresh) {
    patchPart(".page-header", fresh);
    patchPart("#instance", fresh);
    return true;
  },
});
