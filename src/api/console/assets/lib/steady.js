// A button that has just appeared or moved takes no click: that was aimed at whatever had been in its place.

const SETTLES_MS = 700;

/** @type {WeakMap<Element, number>} */
const timers = new WeakMap();
let isChanging = false;

/** A button that is drawn anew is the same one if it names the same action. */
function places() {
  const buttons = [...document.querySelectorAll("[data-acts]")];
  const place = (/** @type {Element} */ button) => ({ button, box: button.getBoundingClientRect() });
  return new Map(buttons.map((button) => [button.getAttribute("data-acts") || button, place(button)]));
}

/** Every change that the reader did not make goes through here. @param {() => void} change */
export function steadily(change) {
  if (isChanging) return change();
  const before = places();
  isChanging = true;
  try {
    change();
  } finally {
    isChanging = false;
  }
  for (const [identity, { button, box }] of places()) {
    const then = before.get(identity);
    const hasMoved = !then || Math.hypot(box.x - then.box.x, box.y - then.box.y) > 2;
    if (hasMoved || (then.button !== button && then.button.ariaDisabled)) unsettle(button);
  }
}

/** @param {Element} button */
function unsettle(button) {
  button.ariaDisabled = "true";
  clearTimeout(timers.get(button));
  const settle = () => button.removeAttribute("aria-disabled");
  timers.set(button, setTimeout(settle, SETTLES_MS));
}

/** The second click of a double click is never meant either. @param {Element} button @param {MouseEvent} click */
export const isMeant = (button, click) => click.detail <= 1 && button.ariaDisabled !== "true";
