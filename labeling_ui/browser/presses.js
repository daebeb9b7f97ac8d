// One intent has one effect. After a press on a button or a line, the page may have put something else under the
// pointer, so the second half of a double click goes nowhere. A held key presses a button once.

const DOUBLE_CLICK_MS = 400;
const SAME_SPOT_PX = 6;
const PRESSABLE = "button:not([data-testid^=stNumberInput]), [role=option]";

let last = null;
let isRepeat = false;

const isPressable = (event) => event.composedPath().some((each) => each.matches?.(PRESSABLE));

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onPointer(event) {
  if (event.type === "pointerdown") {
    const isNear = last && Math.hypot(event.x - last.x, event.y - last.y) < SAME_SPOT_PX;
    isRepeat = isNear && event.timeStamp - last.timeStamp < DOUBLE_CLICK_MS;
  }
  const isByKey = event.type === "click" && event.detail === 0;
  if (isByKey) return;
  // The browser's own count covers people who have set a slower double click.
  if (isRepeat || (last && event.detail === 2)) swallow(event);
  else if (event.type === "click") last = isPressable(event) ? event : null;
}

function onKey(event) {
  last = null;
  if (event.repeat && event.key === "Enter" && isPressable(event)) swallow(event);
}

for (const type of ["pointerdown", "pointerup", "mousedown", "mouseup", "click"]) addEventListener(type, onPointer, true);
addEventListener("keydown", onKey, true);
