// Finding elements in a screen, and fetching one.

/**
 * The first match, which the stylesheet is known to write.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(root, selector, kind) {
  const found = root.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`the screen has no ${kind.name} at ${selector}`);
}

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T[]}
 */
export function findAll(root, selector, kind) {
  return [...root.querySelectorAll(selector)].flatMap((found) => (found instanceof kind ? [found] : []));
}

/**
 * The way to the sign-in screen is not followed, and has the status 0. An answer without a screen gives an empty one.
 * @param {string} address
 * @param {RequestInit & { headers?: Record<string, string> }} request
 * @returns {Promise<{ status: number, screen: Document }>}
 */
export async function fetchScreen(address, request) {
  const headers = { Accept: "text/html", ...request.headers };
  const answer = await fetch(address, { ...request, headers, redirect: "manual" });
  return { status: answer.status, screen: new DOMParser().parseFromString(await answer.text(), "text/html") };
}
