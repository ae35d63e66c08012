// Joins the stream, the picture and the controls. page_source.py puts the other scripts first.
const REFUSAL_TIME = 5000; // milliseconds

const canvas = document.querySelector("canvas");
const context = canvas.getContext("bitmaprenderer");
let shown; // the number of the picture on show
let waiting = null; // the newest picture that is still to be decoded
let decoding = false;
let keysTaken = false;
let panelChosen = false; // by the person, so it no longer opens by itself
let refusalTimer;

// A device that decodes slowly skips pictures.
async function draw(picture) {
  waiting = picture;
  if (decoding) return;
  decoding = true;
  try {
    while (waiting) {
      const { pieces, image, frame } = waiting;
      waiting = null;
      const bitmap = await createImageBitmap(image ?? new Blob(pieces));
      if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
      if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
      context.transferFromImageBitmap(bitmap);
      shown = frame;
    }
  } finally {
    decoding = false;
  }
}

function download({ pieces }) {
  const href = URL.createObjectURL(new Blob(pieces, { type: "image/png" }));
  const stamp = new Date().toLocaleString("sv").replace(/[-:]/g, "").replace(" ", "-");
  make("a", { href, download: `spritecast-${stamp}.png` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function sendView() {
  const { width, height } = canvas.getBoundingClientRect();
  send({ type: "size", width, height, ratio: devicePixelRatio });
  send({ type: "visible", visible: !document.hidden });
}

function openPanel(open) {
  byId("panel").hidden = !open;
  byId("open-panel").ariaExpanded = open;
}

function toggleHelp() {
  const help = byId("help");
  if (help.open) help.close();
  else help.showModal();
}

function showRole({ people, role, navigation }) {
  byId("roles").hidden = people < 2 || !navigation;
  byId("lead").ariaPressed = byId("follow").hidden = role === "leader";
  byId("lead").textContent = role === "leader" ? "Leading" : "Lead";
  byId("follow").ariaPressed = role === "follower";
  byId("follow").onclick = () => send({ type: role === "follower" ? "unfollow" : "follow" });
}

const send = (message) => stream.send(message);
const save = () => send({ type: "save" });
const showPlayBar = playBar(send);
const showControls = controlList(byId("controls"), (id, value) => {
  send({ type: "control", id, value });
});
const showObjects = controlList(byId("objects"), (id, visible) => {
  send({ type: visible ? "show" : "hide", id });
});

const stream = new Stream({
  open: sendView,
  shown: () => shown,
  picture: (picture) => (picture.save ? download(picture) : draw(picture)),
  notice({ text }) {
    // A screen reader would say it again.
    if (byId("notice").textContent !== text) byId("notice").textContent = text;
  },
  refusal({ text }) {
    byId("refusal").textContent = text;
    clearTimeout(refusalTimer);
    refusalTimer = setTimeout(() => (byId("refusal").textContent = ""), REFUSAL_TIME);
  },
  panel({ panel }) {
    document.title = panel.title || "spritecast";
    keysTaken = panel.keys_taken;
    byId("keys-taken").hidden = !keysTaken;
    byId("fit").disabled = byId("restore").disabled = !panel.navigation;
    showRole(panel);
    showPlayBar(panel);
    showControls(panel.controls);
    showObjects(
      panel.objects.map(({ id, hidden }) => ({ type: "toggle", id, label: id, value: !hidden })),
    );
    if (!panelChosen) openPanel(panel.controls.length > 0);
  },
});

followPointer(canvas, send, () => shown);
followKeys(send, { s: save, h: toggleHelp, "?": toggleHelp }, () => keysTaken);
new ResizeObserver(sendView).observe(canvas);
document.onvisibilitychange = sendView;
byId("fit").onclick = () => send({ type: "fit" });
byId("restore").onclick = () => send({ type: "restore" });
byId("lead").onclick = () => send({ type: "lead" });
byId("save").onclick = save;
byId("open-help").onclick = toggleHelp;
byId("open-panel").onclick = () => {
  panelChosen = true;
  openPanel(byId("panel").hidden);
};
// A button that was clicked, and not reached by Tab, must not keep Space for itself.
addEventListener("click", ({ detail, target }) => {
  if (detail && target.closest("button, [type=checkbox], #knob")) canvas.focus();
});
