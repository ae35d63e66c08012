// The notebook's view of the widget: the page in a frame, and its messages to and from the kernel.
const SLOW_ANSWER = 2000; // milliseconds
const BAR_HEIGHT = 43;

function render({ model, el }) {
  const view = Math.random();
  const [width, height] = model.get("_size");
  const [box, frame] = ["div", "iframe"].map((tag) => document.createElement(tag));
  box.style = `width: ${width}px; max-width: 100%; height: ${height + BAR_HEIGHT}px; resize: both; overflow: hidden`;
  frame.style = "width: 100%; height: 100%; border: 0; display: block";
  Object.assign(frame, {
    title: "spritecast",
    allow: "clipboard-write",
    srcdoc: model.get("_page"),
  });
  const show = (message) => frame.contentWindow?.postMessage(message, "*");

  // A running cell may hold up all that is sent, so only one message at a time wants an answer,
  // and only the newest receipt waits for that.
  let asking = false;
  let receipt = null;
  let timer = null;
  function send(message) {
    const isReceipt = message.type === "arrived";
    if (isReceipt && asking) return (receipt = message);
    const asks = isReceipt || !/^(move|leave|visible|size)$/.test(message.type);
    model.send({ view, text: JSON.stringify(message), answer: asks && !asking });
    asking ||= asks;
    if (asks && !isReceipt)
      timer ??= setTimeout(() => show({ type: "waiting", on: true }), SLOW_ANSWER);
  }

  function hear(message, buffers) {
    if (message.view !== view) {
      if (message.attached)
        show({ type: "notice", text: "This widget is shown further on.", down: true });
    } else if (message.answer) {
      clearTimeout(timer);
      show({ type: "waiting", on: false });
      const waiting = receipt;
      [asking, receipt, timer] = [false, null, null];
      if (waiting) send(waiting);
    } else if (!message.attached) show(message.text ? JSON.parse(message.text) : new Blob(buffers));
  }

  const fromFrame = ({ source, data }) => source === frame.contentWindow && send(data);
  addEventListener("message", fromFrame);
  model.on("msg:custom", hear);
  box.append(frame);
  el.append(box);
  return () => {
    removeEventListener("message", fromFrame);
    model.off("msg:custom", hear);
    model.send({ view, text: JSON.stringify({ type: "detach" }) });
  };
}

export default { render };
