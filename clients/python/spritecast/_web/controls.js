// Form controls, made from descriptions. What a program supplies is only ever set as text.
const ECHO_TIME = 500; // milliseconds in which the server may still report an older value
const SMOOTH_STEPS = 1000;
const TOUCH_SLOP = 10; // pixels that a finger may move and still tap

const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const rounded = (value, digits) => Number(value.toPrecision(digits));

// Returns a function that runs an update of `element`, but not while a person is working it.
function unlessInHand(element) {
  let held = false;
  let timer = null;
  let update = null;
  const settle = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = null;
      if (!held) update?.();
    }, ECHO_TIME);
  };
  const [take, ...releases] =
    element.type === "text"
      ? ["input", "change", "blur"]
      : ["pointerdown", "pointerup", "pointercancel"];
  element.addEventListener("input", settle);
  if (element.type === "range" || element.type === "text") {
    element.addEventListener(take, () => (held = true));
    for (const name of releases) element.addEventListener(name, () => ((held = false), settle()));
  }
  return (newest) => {
    update = newest;
    if (!held && timer === null) update();
  };
}

// A finger that lands on a slider may be about to scroll, so it counts once it slides or lifts.
function onSlide(input, slide) {
  let touch = null;
  input.addEventListener("pointerdown", (event) => {
    touch =
      event.pointerType === "touch"
        ? { x: event.clientX, y: event.clientY, value: input.value }
        : null;
  });
  input.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (touch && Math.abs(clientX - touch.x) > Math.max(TOUCH_SLOP, Math.abs(clientY - touch.y)))
      touch = null;
  });
  input.addEventListener("pointerup", () => {
    if (touch && input.value !== touch.value) slide();
    touch = null;
  });
  input.addEventListener("keydown", () => (touch = null));
  input.addEventListener("input", () => touch || slide());
  input.addEventListener("pointercancel", () => touch && (input.value = touch.value));
}

// Times are seconds since 1970, and are written as ISO 8601 in UTC.
function numberText(value, times) {
  const date = new Date(value * 1000);
  if (!times || isNaN(date)) return String(value);
  return date.toISOString().replace(/(T00:00:00)?(\.000)?Z/, "");
}

// Null for no text, and NaN for one that is no number.
function readNumber(text, times) {
  const plain = text.trim().replace("\u2212", "-");
  if (!plain) return null;
  if (!times || !/^\d{4}-/.test(plain)) return isFinite(plain) ? Number(plain) : NaN;
  return (
    Date.parse(/[T ]/.test(plain) ? plain.replace(" ", "T").replace(/Z?$/, "Z") : plain) / 1000
  );
}

// `set` gets the number. What is no number is marked, and goes nowhere.
function numberField(label, times, set) {
  const input = make("input", {
    type: "text",
    ariaLabel: label,
    spellcheck: false,
    autocomplete: "off",
  });
  const update = unlessInHand(input);
  input.onchange = () => {
    const value = readNumber(input.value, times);
    input.ariaInvalid = Number.isNaN(value);
    if (!Number.isNaN(value)) set(value);
  };
  const show = (value) =>
    update(() => {
      input.ariaInvalid = false;
      input.value = value === null ? "" : numberText(value, times);
    });
  return [input, show];
}

// Each of these returns an element, and a function that shows a newer description in it.
const CONTROLS = {
  // The input counts steps, since a browser rounds a range's own numbers.
  slider({ label }, set) {
    const input = make("input", { type: "range", ariaLabel: label });
    const [field, showNumber] = numberField(
      `${label}, typed`,
      false,
      (typed) => typed === null || set(within(typed)),
    );
    const update = unlessInHand(input);
    let ends;
    const within = (value) => Math.min(Math.max(value, ends.min), ends.max);
    onSlide(input, () => {
      const { min, max, step, stride } = ends;
      const at = input.valueAsNumber;
      const digits = step
        ? 15
        : 5 + Math.ceil(Math.log10(Math.max(Math.abs(min), Math.abs(max)) / (max - min)));
      const value =
        at === 0
          ? min
          : !step && at === SMOOTH_STEPS
            ? max
            : within(rounded(min + at * stride, Math.min(digits, 17)));
      input.ariaValueText = field.value = value;
      set(value);
    });
    function show({ value, min, max, step }) {
      showNumber(value);
      update(() => {
        ends = { min, max, step, stride: step ?? (max - min) / SMOOTH_STEPS };
        input.max = Math.floor(((max - min) / ends.stride) * (1 + 1e-12)) || 0;
        input.value = Math.round((value - min) / ends.stride) || 0;
        input.ariaValueText = value;
      });
    }
    return [make("div", {}, make("span", { ariaHidden: true }, label), field, input), show];
  },
  toggle({ label }, set) {
    const input = make("input", { type: "checkbox", oninput: () => set(input.checked) });
    const update = unlessInHand(input);
    return [make("label", {}, input, label), ({ value }) => update(() => (input.checked = value))];
  },
  button({ label }, set) {
    return [make("button", { onclick: () => set() }, label), () => {}];
  },
  // `names` are what is shown for the options.
  choice({ label, options, names = options }, set) {
    const select = make("select", { ariaLabel: label }, ...names.map((name) => new Option(name)));
    select.oninput = () => set(options[select.selectedIndex]);
    const update = unlessInHand(select);
    const show = ({ value }) => update(() => (select.selectedIndex = options.indexOf(value)));
    return [make("label", {}, label, select), show];
  },
  // Two numbers, each of which may be null. `hint` has those that then apply.
  interval({ label, times }, set) {
    let ends;
    const fields = ["from", "to"].map((end, i) =>
      numberField(`${label}, ${end}`, times, (typed) => set((ends = ends.with(i, typed)))),
    );
    function show({ value, hint }) {
      ends = value;
      fields.forEach(([input, showNumber], i) => {
        showNumber(value[i]);
        input.placeholder = hint?.length
          ? numberText(times ? hint[i] : rounded(hint[i], 7), times)
          : "auto";
      });
    }
    return [
      make("div", {}, make("span", { ariaHidden: true }, label), ...fields.map(([input]) => input)),
      show,
    ];
  },
  text({ label }, set) {
    const input = make("input", { type: "text", onchange: () => set(input.value) });
    const update = unlessInHand(input);
    return [make("label", {}, label, input), ({ value }) => update(() => (input.value = value))];
  },
  note({ label }) {
    return [make("p", {}, label), () => {}];
  },
};

// A description for one of those. `more` has the keys of its type, such as `options`.
const control = (type, label, value, set, more) => ({ type, label, value, set, ...more });

// Returns a function that makes `parent` show a list of controls, each with its `set`. One whose
// numbers alone have changed keeps its element, and so the focus and any drag.
function controlList(parent) {
  let known = new Map();
  return (controls) => {
    const wanted = new Map();
    for (const each of controls) {
      const { value, min, max, step, hint, ...lasting } = each;
      const key = JSON.stringify(lasting);
      const made = known.get(key) ?? {};
      made.set = each.set;
      if (!made.element)
        [made.element, made.show] = CONTROLS[each.type](each, (to) => made.set(to));
      made.element.className = each.type;
      made.show(each);
      wanted.set(key, made);
    }
    for (const [key, { element }] of known) if (!wanted.has(key)) element.remove();
    [...wanted.values()].forEach(({ element }, index) => {
      if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index]);
    });
    known = wanted;
  };
}
