// What stream.js is to a live page, for an exported file. Its server is a module in the file.
const STILL_AFTER = 250; // milliseconds, as is the next
const SHORTEST_FRAME = 16;
const MOST_PIXELS = 2560 * 1440;
const QUICK = { overlay: "hud", draft: true };
const SHARP = { ...QUICK, supersample: 2 };
const SAVED = { overlay: "figure", supersample: 2 };
const KEY_NAMES = { " ": "space", control: "ctrl", meta: "super" };

function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

// As Python's b85encode writes it, with a point for its less-than sign.
function fromBase85(text) {
  const DIGITS =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;.=>?@^_`{|}~";
  const words = new DataView(new ArrayBuffer(4 * Math.ceil(text.length / 5)));
  for (let at = 0; at < text.length; at += 5) {
    let word = 0;
    for (let i = at; i < at + 5; i++) word = word * 85 + DIGITS.indexOf(text[i] ?? "~");
    words.setUint32((at / 5) * 4, word);
  }
  return new Uint8Array(words.buffer, 0, Math.floor((text.length * 4) / 5));
}

function embedded(selector, decode) {
  return [...document.querySelectorAll(selector)].map((element) => {
    element.remove();
    return decode(element.textContent);
  });
}

function keyName(key) {
  return KEY_NAMES[key.toLowerCase()] ?? key.toLowerCase().replace("arrow", "");
}

class Stream {
  #on;
  #server;
  #area;
  #inputs = [];
  #visible = true;
  #working = true;
  #look = null; // of the picture that is due
  #sharpen;
  #began = 0;

  constructor(on) {
    this.#on = on;
    this.#open().catch(({ message }) => on.notice({ text: message, down: true }));
  }

  send({ type, ...keys }) {
    if (type === "size") {
      this.#area = keys;
      this.#look = QUICK;
    } else if (type === "visible") this.#visible = keys.visible;
    else if (type === "save")
      this.#save(keys).catch(({ message }) => this.#on.refusal({ text: message }));
    else {
      if (keys.key) keys.key = keyName(keys.key);
      if (keys.modifiers) keys.modifiers = keys.modifiers.map(keyName);
      // Only the last place of a pointer or a knob matters.
      if (/move|seek/.test(type) && this.#inputs.at(-1)?.type === type) this.#inputs.pop();
      this.#inputs.push({ type, ...keys });
    }
    this.#wake();
  }

  async #open() {
    await null; // until the page has been set up
    this.#on.notice({ text: "Loading", down: true });
    const packed = new Blob(embedded(".module", fromBase85)).stream();
    const module = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).blob();
    const recording = embedded(".recording", fromBase64);
    const server = await ModuleServer.open(await module.arrayBuffer(), recording);
    server.onevent = (name, event) => {
      // Nobody is behind a recording's controls.
      if (name === "panel") this.#on.panel({ panel: { ...event, controls: [] } });
      if (name === "changed") this.#look = QUICK;
      this.#wake();
    };
    this.#server = server;
    const { duration } = await server.call("playback");
    await server.call("playback", { time: duration });
    await server.call("input", { type: "join" });
    await server.call("subscribe", { events: ["changed", "panel"] });
    this.#on.notice({ text: "" });
    this.#working = false;
    this.#on.open();
    this.#on.joined();
  }

  #wake() {
    if (this.#working) return;
    this.#working = true;
    setTimeout(
      async () => {
        this.#began = performance.now();
        const refuse = ({ message }) => this.#on.refusal({ text: message });
        for (const input of this.#inputs.splice(0)) await this.#act(input).catch(refuse);
        if (this.#look && this.#visible) await this.#show().catch(refuse);
        this.#working = false;
        if (this.#inputs.length || (this.#look && this.#visible)) this.#wake();
      },
      this.#began + SHORTEST_FRAME - performance.now(),
    );
  }

  async #act(input) {
    const result = await this.#server.call("input", input);
    if (input.type === "csv") this.#on.picture({ save: "csv", pieces: [result] });
    if (input.type === "code")
      this.#on.code({ python: new TextDecoder().decode(result.python), command: null });
  }

  async #draw(look) {
    const [width, height] = [this.#area.width, this.#area.height].map((side) => Math.max(side, 1));
    const scale = Math.min(this.#area.ratio, Math.sqrt(MOST_PIXELS / width / height), 4);
    const size = [width, height].map((side) => Math.max(Math.round(side * scale), 1));
    const { data, frame, ...drawn } = await this.#server.call("screenshot", {
      size,
      scale,
      format: "rgba",
      ...look,
    });
    return {
      frame,
      image: new ImageData(
        new Uint8ClampedArray(data.buffer, data.byteOffset, data.length),
        drawn.width,
      ),
    };
  }

  async #show() {
    const look = this.#look;
    this.#look = null;
    clearTimeout(this.#sharpen);
    this.#on.picture(await this.#draw(look));
    if (look !== QUICK) return;
    this.#sharpen = setTimeout(() => {
      this.#look ??= SHARP;
      this.#wake();
    }, STILL_AFTER);
  }

  async #save({ size, _scale, _look }) {
    const { image } = await this.#draw({ ...SAVED, size, scale: _scale, look: _look });
    const { width, height } = image;
    const copy = make("canvas", { width, height });
    copy.getContext("2d").putImageData(image, 0, 0);
    copy.toBlob((blob) => this.#on.picture({ save: "png", pieces: [blob] }));
  }
}
