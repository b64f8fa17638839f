// Drawing again only what has changed, so that focus, selections and open folds outlast a refresh.

import { fill } from "./dom.js";
import { steadily } from "./steady.js";

/** How long a card that has been decided keeps its place. */
const DECIDED_MS = 2000;

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();
/** @type {WeakMap<Element, string>} */
const keys = new WeakMap();
/** @type {WeakMap<Element, number>} */
const heldUntil = new WeakMap();

/**
 * @template Data
 * @param {HTMLElement} node
 * @param {Data} data
 * @param {(data: Data) => Child} build
 */
export function draw(node, data, build) {
  const json = JSON.stringify([data]);
  if (drawn.get(node) === json) return;
  drawn.set(node, json);
  keepingFocus(node, () => fill(node, build(data)));
}

/**
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => HTMLElement} build
 */
export function drawList(parent, items, keyOf, build) {
  const before = new Map([...parent.children].map((node) => [keys.get(node), node]));
  const isHeld = (/** @type {Element} */ node) => (heldUntil.get(node) ?? 0) > performance.now();
  const wanted = items.map((item) => {
    const [key, json] = [keyOf(item), JSON.stringify(item)];
    const old = before.get(key);
    if (old && (drawn.get(old) === json || isHeld(old))) return old;
    const node = build(item);
    keys.set(node, key);
    drawn.set(node, json);
    return node;
  });
  [...parent.children].forEach((node, index) => {
    if (isHeld(node) && !wanted.includes(node)) wanted.splice(index, 0, node);
  });
  keepingFocus(parent, () => {
    const kept = new Set(wanted);
    for (const node of [...parent.children]) if (!kept.has(node)) node.remove();
    wanted.forEach((node, index) => {
      if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
    });
  });
}

/** Keeps an item of a list in its place for a moment, even if it is gone from the data. @param {Element} node */
export function hold(node) {
  heldUntil.set(node, performance.now() + DECIDED_MS);
  // One that is still there afterwards, such as a reply that has failed again, gets its buttons back.
  drawn.delete(node);
}

/** @param {HTMLElement} node @param {() => void} change */
function keepingFocus(node, change) {
  const focused = document.activeElement;
  const wasInside = focused && node.contains(focused);
  steadily(change);
  if (!wasInside || document.activeElement === focused) return;
  // A button that acts passes the focus only to its own successor: on a neighbour, a second Enter would act.
  const identity = (/** @type {Element} */ element) =>
    element.getAttribute("data-acts") ?? element.getAttribute("href") ?? element.textContent;
  const same = [...node.querySelectorAll(focused.tagName)].find((element) => identity(element) === identity(focused));
  const heir = same instanceof HTMLElement && same.dataset.acts !== "" ? same : Object.assign(node, { tabIndex: -1 });
  heir.focus({ preventScroll: true });
}
