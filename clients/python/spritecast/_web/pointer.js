// The mouse, a pen and fingers on the picture, as `input` calls.
const BUTTONS = ["left", "middle", "right"];
const WHEEL_UNITS_A_NOTCH = [100, 3, 1]; // by deltaMode: pixels, lines, pages
const DOUBLE_TAP = { pixels: 24, milliseconds: 400 };
const ZOOM_A_NOTCH = 1 / 0.85; // as in the server, so that the scene follows the fingers

function modifiers(event) {
  return ["Shift", "Control", "Alt", "Meta"].filter((name) => event.getModifierState(name));
}

// `shown()` gives the number of the picture on show, in which the server resolves a click. `tool()`
// gives the modifiers that a press is to have, for a person who has no keys.
function followPointer(canvas, send, shown, tool) {
  const down = new Map(); // the last event of each pointer that is down
  let held = null; // the button of a lone pointer
  let spread = null; // between two fingers
  // A finger is less exact than a mouse, so its tap is sent with no motion, and at the last one's place.
  let tap = null; // {from, at}, while the finger that is down may yet be tapping
  let lastTap = null;
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

  // Points are in the page's pixels, since the pictures' size follows the link's speed.
  function sendAt(type, { clientX, clientY }, more) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const size = [width, height].map((side) => Math.max(Math.round(side), 1));
    send({ type, x: clientX - left, y: clientY - top, size, frame: shown(), ...more });
  }

  function leave() {
    held = spread = tap = null;
    send({ type: "leave" });
  }

  // Two fingers are a right drag from between them, and a wheel.
  function pinch() {
    const [a, b] = down.values();
    const middle = { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 };
    const before = spread;
    spread = Math.max(apart(a, b), 1);
    if (before === null) return sendAt("down", middle, { button: "right" });
    sendAt("move", middle);
    sendAt("wheel", middle, { delta: Math.log(spread / before) / Math.log(ZOOM_A_NOTCH) });
  }

  canvas.onpointerdown = (event) => {
    if (!BUTTONS[event.button] || down.size === 2) return;
    canvas.focus();
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, event);
    if (down.size === 2) {
      leave();
      pinch();
    } else {
      held = BUTTONS[event.button];
      const again =
        event.timeStamp - lastTap?.time < DOUBLE_TAP.milliseconds &&
        apart(event, lastTap.at) < DOUBLE_TAP.pixels;
      tap = event.pointerType === "touch" ? { from: event, at: again ? lastTap.at : event } : null;
      sendAt("down", tap?.at ?? event, {
        button: held,
        modifiers: [...modifiers(event), ...tool()],
      });
    }
  };
  canvas.onpointermove = (event) => {
    const known = down.has(event.pointerId);
    if (known) down.set(event.pointerId, event);
    if (tap && apart(event, tap.from) < TOUCH_SLOP) return;
    tap = null;
    if (known && down.size === 2) pinch();
    // The finger that a pinch leaves behind must not start an orbit.
    else if (known ? held : !down.size) sendAt("move", event, { modifiers: modifiers(event) });
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!down.delete(event.pointerId)) return;
    if (!held || event.type === "pointercancel") return leave();
    sendAt("up", tap?.at ?? event, { button: held, modifiers: modifiers(event) });
    if (event.pointerType === "touch" && !tap) leave(); // or a tip would stay where a drag ended
    lastTap = tap && { at: tap.at, time: event.timeStamp };
    held = tap = null;
  };
  canvas.onpointerleave = (event) => {
    if (event.pointerType !== "touch" && !down.size) leave(); // a tap's tip stays
  };
  canvas.onwheel = (event) => {
    if (parent !== window && !document.hasFocus()) return; // a notebook scrolls past it
    event.preventDefault();
    const turned = event.deltaY || (event.shiftKey ? event.deltaX : 0); // Shift turns it sideways
    const delta = -turned / WHEEL_UNITS_A_NOTCH[event.deltaMode];
    sendAt("wheel", event, { delta, modifiers: modifiers(event) });
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
}
