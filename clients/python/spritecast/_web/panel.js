// The timeline, a program's controls and the list of objects, made from the server's `panel`.
// What a program supplies is only ever set as text.
const ECHO_TIME = 500; // milliseconds in which the server may still report an older value
const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8];
const SMOOTH_STEPS = 1000;

const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function numeral(value) {
  return String(Number(value.toPrecision(6)));
}

// Returns a function that runs an update of `element`, but not while a person is working it.
function unlessInHand(element) {
  let pressed = false;
  let timer = null;
  let update = null;
  const settle = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = null;
      if (!pressed) update?.();
    }, ECHO_TIME);
  };
  element.addEventListener("input", settle);
  if (element.type === "range") {
    element.addEventListener("pointerdown", () => (pressed = true));
    for (const name of ["pointerup", "pointercancel"]) {
      element.addEventListener(name, () => {
        pressed = false;
        settle();
      });
    }
  }
  return (newest) => {
    update = newest;
    if (!pressed && timer === null) update();
  };
}

// Each of these returns an element, and a function that shows a value in it.
const CONTROLS = {
  slider({ label, min, max, step }, set) {
    const input = make("input", { type: "range", min, max });
    input.step = step ?? ((max - min) / SMOOTH_STEPS || "any");
    input.ariaLabel = label;
    const reading = make("span", { ariaHidden: true });
    input.oninput = () => {
      reading.textContent = numeral(input.valueAsNumber);
      set(Math.min(Math.max(input.valueAsNumber, min), max));
    };
    const update = unlessInHand(input);
    const show = (value) => update(() => (reading.textContent = numeral((input.value = value))));
    return [make("label", {}, make("div", {}, label), reading, input), show];
  },
  toggle({ label }, set) {
    const input = make("input", { type: "checkbox", oninput: () => set(input.checked) });
    const update = unlessInHand(input);
    return [make("label", {}, input, label), (value) => update(() => (input.checked = value))];
  },
  button({ label }, set) {
    return [make("button", { onclick: () => set() }, label), () => {}];
  },
  choice({ label, options }, set) {
    const select = make("select", { ariaLabel: label }, ...options.map((o) => new Option(o, o)));
    select.oninput = () => set(select.value);
    const update = unlessInHand(select);
    return [make("label", {}, label, select), (value) => update(() => (select.value = value))];
  },
};

// Returns a function that makes `parent` show a list of controls. One whose value alone has
// changed keeps its element, and so the focus and any drag.
function controlList(parent, set) {
  let known = new Map();
  return (controls) => {
    const wanted = new Map();
    for (const { value, ...control } of controls) {
      const key = JSON.stringify(control);
      const made = known.get(key) ?? CONTROLS[control.type](control, (to) => set(control.id, to));
      const [element, show] = made;
      element.className = control.type;
      show(value);
      wanted.set(key, made);
    }
    for (const [key, [element]] of known) if (!wanted.has(key)) element.remove();
    [...wanted.values()].forEach(([element], index) => {
      if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index]);
    });
    known = wanted;
  };
}

// Returns a function that shows a panel's `timeline` and `playing`.
function playBar(send) {
  const seek = (keys) => send({ type: "seek", ...keys });
  const [knob, speed, play, live] = ["knob", "speed", "play", "live"].map(byId);
  const updateKnob = unlessInHand(knob);
  const updateSpeed = unlessInHand(speed);
  let panel = {};
  let resume = false;
  // A recording that has no steps is sought by time.
  const byTime = () => panel.timeline.steps < 2 && panel.timeline.duration !== null;

  play.onclick = () => seek({ playing: !panel.playing });
  byId("back").onclick = () => send({ type: "step", delta: -1 });
  byId("forward").onclick = () => send({ type: "step", delta: 1 });
  live.onclick = () => seek({ step: Number.MAX_SAFE_INTEGER });
  speed.oninput = () => seek({ rate: Number(speed.value) });
  knob.oninput = () => seek({ [byTime() ? "time" : "step"]: knob.valueAsNumber, playing: false });
  knob.onpointerdown = () => {
    resume = panel.playing;
    seek({ playing: false });
  };
  knob.onpointerup = knob.onpointercancel = () => {
    if (resume && knob.valueAsNumber < Number(knob.max)) seek({ playing: true });
    else if (resume && "live" in panel.timeline) live.click();
    resume = false;
  };

  return (newest) => {
    const { timeline, playing } = (panel = newest);
    play.ariaLabel = playing ? "Pause" : "Play";
    byId("timeline").hidden = !timeline;
    if (!timeline) return;
    const { steps, step, time, duration, label, rate } = timeline;
    const place = byTime()
      ? `${time.toFixed(2)} / ${duration.toFixed(2)} s`
      : `${step ?? 0} / ${steps - 1}`;
    knob.ariaValueText = byId("moment").textContent = label ? `${place} · ${label}` : place;
    live.hidden = !("live" in timeline);
    live.ariaPressed = timeline.live;
    updateKnob(() => {
      knob.min = timeline.first ?? 0;
      knob.max = byTime() ? duration : steps - 1;
      knob.step = byTime() ? duration / SMOOTH_STEPS || 1 : 1;
      knob.value = byTime() ? time : (step ?? 0);
    });
    speed.hidden = rate === null;
    updateSpeed(() => {
      if (rate === null || Number(speed.value) === rate) return;
      const rates = [...new Set([...SPEEDS, rate])].sort((a, b) => a - b);
      speed.replaceChildren(...rates.map((each) => new Option(`${numeral(each)}×`, each)));
      speed.value = rate;
    });
  };
}
