// Finds a visible element by what a person calls it. A scope is a CSS selector.
(kind, wanted, scope) => {
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  const names = (element) =>
    [element.ariaLabel, ...(element.ariaLabelledByElements ?? []).map((label) => label.textContent)]
      .concat([...(element.labels ?? [])].map((label) => label.textContent))
      .concat(element.matches("a, button, summary") ? element.textContent : [])
      .concat(element.matches("input[type=submit]") ? element.value : [])
      .map(tidy);

  const selector = {
    field: "input, select, textarea",
    target: "a[href], button, summary, input",
    selector: wanted,
  }[kind];
  const visible = [...document.querySelectorAll(scope)]
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((element) => element.checkVisibility() && element.ariaHidden !== "true");
  if (kind === "selector") return visible[0] ?? null;
  // A label may go on, as with "(optional)".
  const named = (matches) => visible.find((element) => names(element).some(matches));
  return named((name) => name === wanted) ?? named((name) => name.startsWith(`${wanted} `)) ?? null;
};
