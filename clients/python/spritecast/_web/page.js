// Joins the stream, the picture and the controls. page_source.py puts the other scripts first.
const REFUSAL_TIME = 5000; // milliseconds
const WAITING = "The kernel is busy or gone. Input waits until it answers.";

const canvas = document.querySelector("canvas");
const context = canvas.getContext("bitmaprenderer");
let shown; // the number of the picture on show
let waiting = null; // the newest picture that is still to be decoded
let decoding = false;
let last = {}; // panel
let down = true; // the server is out of reach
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

function sendView() {
  const { width, height } = canvas.getBoundingClientRect();
  stream.send({ type: "size", width, height, ratio: devicePixelRatio });
  stream.send({ type: "visible", visible: !document.hidden });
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

function showRefusal(text, lasting) {
  byId("refusal").textContent = text;
  clearTimeout(refusalTimer);
  if (!lasting) refusalTimer = setTimeout(() => showRefusal("", true), REFUSAL_TIME);
}

// No control pretends to work.
function enableControls() {
  const remote = "#play, #settings, :is(#timeline, #roles, #inspector) :is(button, input, select)";
  for (const element of document.querySelectorAll(remote)) element.disabled = down;
  byId("fit").disabled = byId("restore").disabled = down || !last.navigation;
  byId("controls").disabled = !last.steered;
  byId("unsteered").hidden = last.steered || !last.controls?.length;
}

// The modifiers of the selection tool that is chosen, which serves for one drag.
function takeTool() {
  const chosen = byId("select").querySelector("[aria-pressed=true]");
  if (chosen) chosen.ariaPressed = false;
  return chosen?.dataset.modifiers.split(" ") ?? [];
}

const send = (message) => down || stream.send(message);
const showPlayBar = playBar(send);
const showControls = controlList(byId("controls"));
const showInspector = inspector(send);
const looks = lookPanel(send);
const memory = lookMemory(send);
const saving = saveDialog(canvas, send, () => down);

const stream = new Stream({
  open: sendView,
  shown: () => shown,
  picture: (picture) => (picture.save ? download(picture.pieces, picture.save) : draw(picture)),
  code: saving.showCode,
  refusal: ({ text }) => showRefusal(text),
  waiting({ on }) {
    if (on || byId("refusal").textContent === WAITING) showRefusal(on ? WAITING : "", true);
  },
  joined() {
    this.notice({ text: "" });
    looks.restart();
    memory.restore();
  },
  notice(notice) {
    // A screen reader would say it again.
    if (byId("notice").textContent !== notice.text) byId("notice").textContent = notice.text;
    down = Boolean(notice.down);
    enableControls();
  },
  panel({ panel }) {
    last = panel;
    document.title = panel.title || "spritecast";
    byId("keys-taken").hidden = !panel.keys_taken;
    if (!panelChosen) openPanel(panel.controls.length > 0);
    enableControls();
    showRole(panel);
    showPlayBar(panel);
    showControls(
      panel.controls.map((own) => ({
        ...own,
        set: (value) => send({ type: "control", id: own.id, value }),
      })),
    );
    showInspector(panel);
    looks.show(panel);
    memory.note(panel);
    saving.note(panel);
  },
});

followPointer(canvas, send, () => shown, takeTool);
followKeys(send, { s: saving.save, h: toggleHelp, "?": toggleHelp }, () =>
  Boolean(last.keys_taken),
);
new ResizeObserver(sendView).observe(canvas);
document.onvisibilitychange = sendView;
for (const type of ["fit", "restore", "lead"]) byId(type).onclick = () => send({ type });
byId("save").onclick = saving.open;
byId("open-help").onclick = toggleHelp;
byId("open-panel").onclick = () => {
  panelChosen = true;
  openPanel(byId("panel").hidden);
  looks.show();
};
for (const button of byId("select").querySelectorAll("[data-modifiers]")) {
  button.onclick = () => {
    const chosen = button.ariaPressed === "true";
    takeTool();
    button.ariaPressed = !chosen;
  };
}
// What was worked with the pointer, and not reached by Tab, must not keep Space and the arrows.
let byPointer = false;
addEventListener("pointerdown", () => (byPointer = true), true);
addEventListener(
  "keydown",
  ({ target }) => (byPointer &&= Boolean(target.closest("dialog"))),
  true,
);
const WORKED = {
  click: "button, summary, [type=checkbox], #knob",
  change: "select",
  close: "dialog",
};
const giveBackKeys = () => document.querySelector("dialog[open]") || canvas.focus();
for (const [name, selector] of Object.entries(WORKED)) {
  addEventListener(
    name,
    ({ target }) => byPointer && target.closest(selector) && giveBackKeys(),
    true,
  );
}
enableControls();
