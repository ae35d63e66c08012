// Shows the frames that viewer.py sends, and sends back what the person does.
const canvas = document.querySelector("canvas");
const context = canvas.getContext("bitmaprenderer");
const notice = document.getElementById("notice");
const BUTTONS = ["left", "middle", "right"];
const WHEEL_UNITS_A_NOTCH = [100, 3, 1]; // by deltaMode: pixels, lines, pages
// With ctrl, these are the viewer's keys. The browser keeps its other shortcuts.
const VIEWER_KEYS = /^([fxyzh? ]|Arrow.*|Home|End)$/;

let socket;
let drawn = Promise.resolve();
let held = null; // the button that is down

function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function sendSize() {
  const [width, height] = [innerWidth * devicePixelRatio, innerHeight * devicePixelRatio];
  send({ type: "size", width, height });
}

// The next frame is made only after "arrived", so a slow link or a hidden tab builds up no queue.
async function draw(jpeg, from) {
  if (document.hidden) await new Promise(requestAnimationFrame);
  if (from === socket) send({ type: "arrived" });
  const bitmap = await createImageBitmap(jpeg);
  if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
  if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
  context.transferFromImageBitmap(bitmap);
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/stream${location.search}`);
  socket.onopen = sendSize;
  socket.onmessage = ({ data, target }) => {
    if (typeof data === "string") notice.textContent = data;
    else drawn = drawn.then(() => draw(data, target)).catch(console.error);
  };
  socket.onclose = async () => {
    notice.textContent = "Reconnecting";
    // A WebSocket does not tell why it was turned away, but the page's own address does.
    const answer = await fetch(location.href).catch(() => null);
    if (answer?.status === 403) notice.textContent = "This link has expired. Open the new one.";
    else setTimeout(connect, 500);
  };
}

function modifiers(event) {
  return ["Shift", "Control", "Alt", "Meta"].filter((name) => event.getModifierState(name));
}

// Points are in the pixels of the frame on show, which lags behind the page during a resize.
function sendPointer(type, event, more) {
  const box = canvas.getBoundingClientRect();
  const x = (event.clientX * canvas.width) / box.width;
  const y = (event.clientY * canvas.height) / box.height;
  send({ type, x, y, size: [canvas.width, canvas.height], modifiers: modifiers(event), ...more });
}

let lastMove;
canvas.onpointerdown = (event) => {
  if (!event.isPrimary || !BUTTONS[event.button]) return;
  held = BUTTONS[event.button];
  lastMove = event;
  canvas.setPointerCapture(event.pointerId);
  sendPointer("down", event, { button: held });
};
canvas.onpointermove = (event) => {
  if (event.isPrimary) sendPointer("move", (lastMove = event));
};
canvas.onpointerup = canvas.onpointercancel = (event) => {
  if (!event.isPrimary || !held) return;
  // A cancelled pointer has no position of its own.
  sendPointer("up", event.type === "pointerup" ? event : lastMove, { button: held });
  held = null;
};
canvas.onwheel = (event) => {
  event.preventDefault();
  sendPointer("wheel", event, { delta: -event.deltaY / WHEEL_UNITS_A_NOTCH[event.deltaMode] });
};
canvas.oncontextmenu = (event) => event.preventDefault();
window.onkeydown = (event) => {
  if (event.ctrlKey && VIEWER_KEYS.test(event.key)) event.preventDefault();
  send({ type: "key", key: event.key, modifiers: modifiers(event) });
};
window.onresize = sendSize;

connect();
