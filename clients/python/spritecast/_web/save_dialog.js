// Saves the picture, and copies the code that draws it.

function download(pieces, kind) {
  const href = URL.createObjectURL(
    new Blob(pieces, { type: kind === "csv" ? "text/csv" : "image/png" }),
  );
  const stamp = new Date().toLocaleString("sv").replace(/[-:]/g, "").replace(" ", "-");
  make("a", { href, download: `spritecast-${stamp}.${kind}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// `isDown()` tells whether the server is out of reach. Then the picture on show is what is saved.
function saveDialog(canvas, send, isDown) {
  const [dialog, width, height, clear, text] = ["saving", "width", "height", "clear", "code"].map(
    byId,
  );
  let panel = {};
  let code = null;
  let sized = false; // by the person

  function options() {
    const area = canvas.getBoundingClientRect();
    if (!sized)
      [width.value, height.value] = [area.width, area.height].map(
        (side) => Math.round(side * devicePixelRatio) || 1,
      );
    const _look = clear.checked ? { background: [...panel.background.slice(0, 3), 0] } : {};
    const _scale = Math.min(Math.max(height.valueAsNumber / area.height, 1 / 64), 64);
    return { size: [width.valueAsNumber, height.valueAsNumber], _scale, _look };
  }

  function showCode(newest) {
    code = newest;
    byId("copy-python").disabled = !code;
    byId("copy-command").disabled = !code;
    byId("copy-command").hidden = code?.command === null;
    byId("copied").textContent = "";
    text.hidden = true;
  }

  function askForCode() {
    showCode(null);
    if (panel.inspects && width.checkValidity() && height.checkValidity())
      send({ type: "code", ...options() });
  }

  function save() {
    if (isDown()) canvas.toBlob((blob) => download([blob], "png"));
    else send({ type: "save", ...options() });
  }

  // Only a page on localhost or HTTPS has the newer way to the clipboard.
  async function copy(kind) {
    Object.assign(text, { hidden: false, value: code[kind] }).select();
    const done = await navigator.clipboard?.writeText(text.value).then(
      () => true,
      () => false,
    );
    byId("copied").textContent =
      done || document.execCommand("copy") ? "Copied." : "Copy this with Ctrl+C.";
  }

  // The height follows the width, until it is given too.
  width.oninput = () => {
    height.value = Math.round((width.value * canvas.clientHeight) / canvas.clientWidth) || 1;
    height.oninput();
  };
  height.oninput = () => ((sized = true), askForCode());
  clear.oninput = askForCode;
  dialog.querySelector("form").onsubmit = save;
  byId("close-saving").onclick = () => dialog.close();
  byId("copy-python").onclick = () => copy("python");
  byId("copy-command").onclick = () => copy("command");
  return {
    save,
    showCode,
    note: (newest) => (panel = newest),
    open() {
      if (isDown()) return save();
      options();
      askForCode();
      byId("as-code").hidden = clear.parentNode.hidden = !panel.inspects;
      dialog.showModal();
    },
  };
}
