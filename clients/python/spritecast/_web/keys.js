// Shares the keys out among the browser, the focused control, the page and the server.
const VIEWER_KEYS = /^([frsxyzhlkumga?+= -]|arrow.*|home|end|escape)$/;
const CONTROL_KEYS = /^( |enter|arrow.*|home|end|page.*)$/;
const BROWSER_KEYS = /^(tab|f\d+)$/; // these are passed on, and keep their use

// `own` has an action for each key that the page itself answers. While `taken()`, plain keys are a
// program's, and the viewer's need Ctrl.
function followKeys(send, own, taken) {
  const held = new Map(); // each key's name when it went down, by its place on the keyboard

  function release(code, modifiers) {
    if (held.has(code)) send({ type: "key_up", key: held.get(code), modifiers });
    held.delete(code);
  }

  function releaseAll() {
    for (const code of held.keys()) release(code, []);
  }

  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    // Windows reports AltGr as Ctrl and Alt.
    const typed = event.getModifierState("AltGraph");
    const ctrl = event.ctrlKey && !typed;
    const focused = event.target.closest("input, button, select, summary, textarea, #readout");
    if (event.metaKey) return releaseAll(); // macOS reports no release while Cmd is down
    if (ctrl && !taken()) return;
    if (
      focused &&
      (focused.matches("select, textarea, [type=text], [type=number], [type=search]") ||
        CONTROL_KEYS.test(key))
    )
      return;
    const nudges = event.shiftKey && key.startsWith("arrow");
    const forViewer = ctrl === taken() && (!event.altKey || nudges) && VIEWER_KEYS.test(key);
    if (document.querySelector("dialog[open]") && !(forViewer && own[key])) return;
    if (forViewer || !(ctrl || event.altKey || BROWSER_KEYS.test(key))) event.preventDefault();
    if (event.repeat && !(forViewer && (nudges || /^(arrowleft|arrowright|[-+=])$/.test(key))))
      return;
    if (forViewer && own[key]) return own[key]();
    held.set(event.code, event.key);
    const names = modifiers(event).filter((name) => !typed || name === "Shift");
    send({ type: "key", key: event.key, modifiers: names });
  });
  addEventListener("keyup", (event) => release(event.code, modifiers(event)));
  addEventListener("blur", releaseAll);
}
