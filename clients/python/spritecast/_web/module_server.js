// The server as a WebAssembly module that plays one recording: see server/wasm/exports.c.
const TURN_TIME = 30; // milliseconds, after which a long call lets the page go on

class ModuleServer {
  #exports;
  #received = new Uint8Array();
  #receivedSize = 0;
  #answer;
  #calls = Promise.resolve();
  #timer;
  onevent = () => {};

  // `pieces` are the recording's bytes, as arrays.
  static async open(module, pieces) {
    const server = new ModuleServer();
    const { instance } = await WebAssembly.instantiate(module, server.#imports());
    const { _initialize, play } = (server.#exports = instance.exports);
    _initialize();
    const refusal = play(...server.#store(pieces));
    if (!refusal) return server;
    const text = server.#bytes(refusal, 256);
    throw new Error(new TextDecoder().decode(text.subarray(0, text.indexOf(0))));
  }

  // Calls are answered in order.
  call(method, args = {}) {
    const answered = this.#calls.then(() => this.#call(method, args));
    this.#calls = answered.catch(() => {});
    return answered;
  }

  #bytes(at, size) {
    return new Uint8Array(this.#exports.memory.buffer, at >>> 0, size);
  }

  // It needs a clock of the system, and has no files: what it logs goes to the console.
  #imports() {
    const NO_FILE = 8;
    const memory = () => new DataView(this.#exports.memory.buffer);
    const system = {
      clock_time_get(clock, precision, to) {
        memory().setBigUint64(to, BigInt(Math.round(performance.now() * 1e6)), true);
        return 0;
      },
      environ_sizes_get(count, size) {
        for (const at of [count, size]) memory().setUint32(at, 0);
        return 0;
      },
      fd_write: (file, parts, count, written) => {
        const word = (index) => memory().getUint32(parts + 4 * index, true);
        const texts = Array.from({ length: count }, (_, i) =>
          this.#bytes(word(2 * i), word(2 * i + 1)),
        );
        console.warn(texts.map((text) => new TextDecoder().decode(text)).join(""));
        memory().setUint32(
          written,
          texts.reduce((sum, text) => sum + text.length, 0),
          true,
        );
        return 0;
      },
    };
    return {
      wasi_snapshot_preview1: new Proxy(system, {
        get: (own, name) => own[name] ?? (() => NO_FILE),
      }),
      page: { receive: (at, size) => this.#receive(this.#bytes(at, size)) },
    };
  }

  // A picture is followed by little else, so it is copied once.
  #receive(bytes) {
    const at = this.#receivedSize;
    if ((this.#receivedSize += bytes.length) > this.#received.length) {
      const larger = new Uint8Array(2 * at + bytes.length + 4096);
      larger.set(this.#received.subarray(0, at));
      this.#received = larger;
    }
    this.#received.set(bytes, at);
  }

  #store(pieces) {
    const size = pieces.reduce((sum, piece) => sum + piece.length, 0);
    const at = this.#exports.reserve(size);
    if (!at) throw new Error("There is not enough memory.");
    const bytes = this.#bytes(at, size);
    pieces.reduce((done, piece) => (bytes.set(piece, done), done + piece.length), 0);
    return [at, size];
  }

  #turn() {
    clearTimeout(this.#timer);
    const wait = this.#exports.turn();
    if (wait < Infinity) this.#timer = setTimeout(() => this.#turn(), wait * 1000);
    const bytes = this.#received.subarray(0, this.#receivedSize);
    [this.#received, this.#receivedSize] = [new Uint8Array(), 0];
    for (const [type, ...rest] of unpack(bytes)) {
      if (type === 1) this.#answer = rest;
      else this.onevent(rest[0], rest[1][0]);
    }
  }

  async #call(method, args) {
    this.#answer = null;
    // A message begins with the short form of an array.
    const message = [0x94, ...pack([0, 0, method, [args]]).slice(5)];
    if (!this.#exports.call(...this.#store([message]))) throw new Error("The call was refused.");
    for (let since = performance.now(); !this.#answer;) {
      this.#turn();
      if (this.#answer || performance.now() < since + TURN_TIME) continue;
      await new Promise((resume) => setTimeout(resume));
      since = performance.now();
    }
    const [, error, result] = this.#answer;
    if (error) throw new Error(error.message);
    return result;
  }
}
