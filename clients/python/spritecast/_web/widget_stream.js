// What stream.js is to a page of its own, for one in a notebook. widget.js is at the other end.
class Stream {
  #on;
  #picture;

  constructor(on) {
    this.#on = on;
    addEventListener("message", ({ source, data }) => source === parent && this.#receive(data));
    setTimeout(() => {
      this.send({ type: "attach" });
      on.open();
    });
  }

  send(message) {
    parent.postMessage(message, "*");
  }

  async #receive(data) {
    if (data.type === "picture") this.#picture = data;
    else if (data.type) this.#on[data.type](data);
    else {
      await this.#on.picture({ ...this.#picture, pieces: [data] });
      this.send({ type: "arrived", frame: this.#on.shown() });
    }
  }
}
