// The mouse, a pen and fingers on the picture, as `input` calls.
const BUTTONS = ["left", "middle", "right"];
const WHEEL_UNITS_A_NOTCH = [100, 3, 1]; // by deltaMode: pixels, lines, pages
const ZOOM_A_NOTCH = 1 / 0.85; // as in the server, so that the scene follows the fingers

function modifiers(event) {
  return ["Shift", "Control", "Alt", "Meta"].filter((name) => event.getModifierState(name));
}

// `shown()` gives the number of the picture on show, in which the server resolves a click.
function followPointer(canvas, send, shown) {
  const down = new Map(); // the last event of each pointer that is down
  let held = null; // the button of a lone pointer
  let spread = null; // between two fingers

  // Points are in the page's pixels, since the pictures' size follows the link's speed.
  function sendAt(type, { clientX, clientY }, more) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const size = [width, height].map((side) => Math.max(Math.round(side), 1));
    send({ type, x: clientX - left, y: clientY - top, size, frame: shown(), ...more });
  }

  function leave() {
    held = spread = null;
    send({ type: "leave" });
  }

  // Two fingers are a right drag from between them, and a wheel.
  function pinch() {
    const [a, b] = down.values();
    const middle = { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 };
    const before = spread;
    spread = Math.max(Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY), 1);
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
      sendAt("down", event, { button: held, modifiers: modifiers(event) });
    }
  };
  canvas.onpointermove = (event) => {
    const known = down.has(event.pointerId);
    if (known) down.set(event.pointerId, event);
    if (known && down.size === 2) pinch();
    // The finger that a pinch leaves behind must not start an orbit.
    else if (known ? held : !down.size) sendAt("move", event, { modifiers: modifiers(event) });
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!down.delete(event.pointerId)) return;
    if (!held || event.type === "pointercancel") return leave();
    sendAt("up", event, { button: held, modifiers: modifiers(event) });
    held = null;
  };
  canvas.onpointerleave = (event) => {
    if (event.pointerType !== "touch" && !down.size) leave(); // a tap's tip stays
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const turned = event.deltaY || (event.shiftKey ? event.deltaX : 0); // Shift turns it sideways
    const delta = -turned / WHEEL_UNITS_A_NOTCH[event.deltaMode];
    sendAt("wheel", event, { delta, modifiers: modifiers(event) });
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
}
