// The WebSocket to page_session.py, which describes the messages. It reconnects by itself.
const STALLED_AFTER = 2000; // milliseconds, as are the next two
const GIVE_UP_AFTER = 15000;
const RETRY_AFTER = 500;
const TRY_AGAIN_LATER = 1013; // a close code

class Stream {
  #socket;
  #on;
  #watchdogs = [];
  #picture; // the one that is arriving

  // `on` has `open`, and a function for each type of message. Its `shown` gives the frame on show.
  constructor(on) {
    this.#on = on;
    this.#connect();
  }

  send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  #connect() {
    const address = new URL(location.href);
    address.protocol = address.protocol.replace("http", "ws");
    address.pathname = address.pathname.replace(/\/?$/, "/stream");
    address.hash = "";
    this.#socket = new WebSocket(address);
    this.#socket.onopen = () => {
      this.#watch();
      this.#on.open();
    };
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = (event) => this.#retry(event);
  }

  #watch() {
    this.#watchdogs.forEach(clearTimeout);
    const text = "The link has stalled. Waiting for it to recover.";
    this.#watchdogs = [
      setTimeout(() => this.#on.notice({ text, down: true }), STALLED_AFTER),
      setTimeout(() => this.#retry({}), GIVE_UP_AFTER),
    ];
  }

  #receive(data) {
    this.send({ type: "arrived", frame: this.#on.shown() });
    this.#watch();
    if (typeof data === "string") {
      const message = JSON.parse(data);
      if (message.type === "picture") this.#picture = { ...message, pieces: [] };
      else this.#on[message.type](message);
    } else {
      this.#picture.pieces.push(data);
      this.#picture.bytes -= data.size;
      if (this.#picture.bytes === 0) this.#on.picture(this.#picture);
    }
  }

  async #retry({ code, reason }) {
    this.#watchdogs.forEach(clearTimeout);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#on.notice({
      text: code === TRY_AGAIN_LATER ? reason : "The link is down. Reconnecting",
      down: true,
    });
    // A WebSocket does not tell why it was turned away, but the page's own address does.
    const options = { method: "POST", referrerPolicy: "origin", signal: AbortSignal.timeout(5000) };
    const answer = await fetch(location.href, options)
      .then((reply) => reply.json())
      .catch(() => null);
    if (answer?.refusal) this.#on.notice({ text: answer.refusal, down: true });
    else setTimeout(() => this.#connect(), RETRY_AFTER);
  }
}
