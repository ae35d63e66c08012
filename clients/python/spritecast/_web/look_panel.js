// The objects, their looks, the slice and the axis that is up: all that is one person's own.
const AXES = ["x", "y", "z"];
const AS_SENT = "(as sent)";
const FIRST_SLAB = 0.05; // of the scene's extent, on each side of a row
const FEW_OBJECTS = 12;
const MOST_LISTED_TEXTS = 128; // as in the server

function without(map, ...keys) {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));
}

// The axis and the two ends of clipping planes that make a slab. An open end is null.
function slabOf(planes) {
  const axis = planes[0]?.findIndex((part) => part !== 0);
  const ends = [null, null];
  for (const plane of planes) {
    if (plane.some((part, i) => i < 3 && (part !== 0) !== (i === axis))) return null;
    ends[plane[axis] > 0 ? 1 : 0] = plane[3] / plane[axis];
  }
  return planes.length ? { axis, ends } : null;
}

function planesOf(axis, ends) {
  const plane = (side, end) => [...AXES.map((_, i) => (i === axis ? side : 0)), side * end];
  return ends.flatMap((end, i) => (end === null ? [] : [plane(i ? 1 : -1, end)]));
}

// `own` is the object's entry in the person's look, and `change` takes its next.
function colorControls({ columns, mapped, colormaps, range, times, norm }, own, change) {
  const names = columns.map(({ name }) => name);
  const optional = (key) => (to) =>
    change(to === undefined ? without(own, key) : { ...own, [key]: to });
  const color = {
    type: "choice",
    label: "Colour",
    options: [undefined, null, ...names],
    names: [AS_SENT, "(one colour)", ...names],
    value: own.color_by,
    set: (to) =>
      change({
        ...without(own, "color_by", "range", "norm"),
        ...(to === undefined ? {} : { color_by: to }),
      }),
  };
  if (!mapped) return [color];
  function setRange(ends) {
    const [low, high] = ends.map((end, i) => end ?? range?.[i] ?? null);
    if (ends.every((end) => end === null)) optional("range")(undefined);
    else if (low !== null && high !== null) optional("range")([low, high]);
  }
  return [
    color,
    {
      type: "choice",
      label: "Colour map",
      options: [undefined, ...colormaps],
      names: [AS_SENT, ...colormaps],
      value: own.colormap,
      set: optional("colormap"),
    },
    {
      type: "interval",
      label: "Range",
      times,
      value: own.range ?? [null, null],
      hint: range,
      set: setRange,
    },
    {
      type: "toggle",
      label: "Log scale",
      value: norm === "log",
      set: (log) => optional("norm")(log ? "log" : "linear"),
    },
  ];
}

function testControls({ name, texts, range, times }, test, set) {
  if (!texts) {
    const setEnds = ([min, max]) => set({ min, max });
    return [
      {
        type: "interval",
        label: name,
        times,
        value: [test.min ?? null, test.max ?? null],
        hint: range,
        set: setEnds,
      },
    ];
  }
  const hidden = test.not ?? [];
  const toggles = texts.map((text) => ({
    type: "toggle",
    label: `${name}: ${text || "(missing)"}`,
    value: !hidden.includes(text),
    set: (shown) =>
      set({
        ...test,
        not: [...hidden.filter((other) => other !== text), ...(shown ? [] : [text])],
      }),
  }));
  const only = {
    type: "text",
    label: `${name} is`,
    value: test.in?.[0] ?? "",
    set: (text) => set({ ...test, in: text ? [text] : null }),
  };
  return texts.length < MOST_LISTED_TEXTS ? toggles : [only];
}

function filterControls({ columns }, own, change) {
  const where = own.where ?? {};
  const setTest = (name) => (test) => change({ ...own, where: { ...where, [name]: test } });
  const filters = Object.entries(where).flatMap(([name, test]) => [
    ...columns
      .filter((column) => column.name === name)
      .flatMap((column) => testControls(column, test, setTest(name))),
    {
      type: "button",
      label: `Remove the filter on ${name}`,
      set: () => change({ ...own, where: without(where, name) }),
    },
  ]);
  const free = columns.map(({ name }) => name).filter((name) => !Object.hasOwn(where, name));
  const add = {
    type: "choice",
    label: "Filter",
    options: [null, ...free],
    names: ["(add one)", ...free],
    value: null,
  };
  return [...filters, { ...add, set: (name) => name === null || setTest(name)({}) }];
}

function sliceControls({ clip, low, high, middle }, setClip) {
  const slab = slabOf(clip);
  const other = clip.length > 0 && !slab;
  function choose(name) {
    const axis = AXES.indexOf(name);
    if (axis < 0) return setClip(name === AS_SENT ? null : []);
    const half = (high[axis] - low[axis]) * FIRST_SLAB || 1;
    const unit = 10 ** Math.floor(Math.log10(half) - 1);
    setClip(
      planesOf(
        axis,
        [-half, half].map((side) => rounded(Math.round((middle[axis] + side) / unit) * unit, 15)),
      ),
    );
  }
  const options = [...(other ? [AS_SENT] : []), "(none)", ...(low ? AXES : [])];
  const choice = {
    type: "choice",
    label: "Slice",
    options,
    value: slab ? AXES[slab.axis] : options[0],
    set: choose,
  };
  if (!slab || !low) return [choice];
  const { axis } = slab;
  const ends = [slab.ends[0] ?? low[axis], slab.ends[1] ?? high[axis]];
  const span = {
    min: Math.min(low[axis], ends[0]),
    max: Math.max(high[axis], ends[1]),
    step: null,
  };
  const slider = (label, value, to) => ({
    type: "slider",
    label,
    value,
    ...span,
    set: (typed) => setClip(planesOf(axis, to(typed))),
  });
  const half = (ends[1] - ends[0]) / 2;
  return [
    choice,
    slider("Slice from", ends[0], (from) => [from, Math.max(from, ends[1])]),
    slider("Slice to", ends[1], (to) => [Math.min(to, ends[0]), to]),
    slider("Slice at", rounded(ends[0] + half, 15), (at) =>
      [at - half, at + half].map((end) => rounded(end, 15)),
    ),
  ];
}

// Returns a function that shows a panel's objects and choices.
function lookPanel(send) {
  const [showObjects, showLook, showView] = ["objects", "look", "view"].map((id) =>
    controlList(byId(id)),
  );
  let opened = null; // the id whose choices the server sends
  let wanted = null;
  let edit = null; // the last, until the server has had time to report it
  let panel;

  function change(own) {
    edit = { own, until: performance.now() + ECHO_TIME };
    send({ type: "look", _look: { objects: [own] } });
    setTimeout(show, ECHO_TIME);
  }

  function lookControls(choices) {
    const { id, problem } = choices;
    const fresh = edit?.own.id === id && performance.now() < edit.until;
    const own = fresh ? edit.own : (panel.look.objects?.find((each) => each.id === id) ?? { id });
    const ids = [...new Set([...panel.objects.map((each) => each.id), id])];
    return [
      ...(ids.length > 1
        ? [
            {
              type: "choice",
              label: "Object",
              options: ids,
              value: id,
              set: (to) => ((wanted = to), show()),
            },
          ]
        : []),
      ...(problem ? [{ type: "note", label: `This look does not apply now: ${problem}` }] : []),
      ...colorControls(choices, own, change),
      {
        type: "slider",
        label: "Size",
        min: 0.05,
        max: 5,
        step: 0.05,
        value: own.scale ?? 1,
        set: (scale) => change({ ...own, scale }),
      },
      ...filterControls(choices, own, change),
      {
        type: "button",
        label: "Reset the look",
        set: () => change({ id, visible: own.visible ?? true }),
      },
    ].map((control) => ({ ...control, of: control.label === "Object" ? null : id }));
  }

  function viewControls({ choices, up, navigation }) {
    const setUp = (name) => send({ type: "up_axis", delta: AXES.indexOf(name) });
    return [
      ...(choices ? sliceControls(choices, (clip) => send({ type: "look", _look: { clip } })) : []),
      ...(up === null || !navigation
        ? []
        : [{ type: "choice", label: "Up", options: AXES, value: AXES[up], set: setUp }]),
    ];
  }

  function show(newest = panel) {
    if (!(panel = newest)) return;
    const { objects, unlisted, choices, inspects } = panel;
    const isOpen = inspects && !byId("panel").hidden;
    const stays = choices?.id === wanted || objects.some(({ id }) => id === wanted);
    const id = isOpen ? (stays ? wanted : (choices?.id ?? objects[0]?.id ?? null)) : null;
    if (id !== opened) send({ type: "open", id: (opened = id) });
    showObjects([
      ...objects.map(({ id, hidden }) => ({
        type: "toggle",
        label: id,
        value: !hidden,
        set: (on) => send({ type: on ? "show" : "hide", id }),
      })),
      ...(unlisted ? [{ type: "note", label: `and ${unlisted.toLocaleString("en")} more` }] : []),
    ]);
    byId("find").hidden = objects.length <= FEW_OBJECTS && !byId("find").value;
    byId("look").parentNode.hidden = byId("select").parentNode.hidden = !inspects;
    showLook(choices ? lookControls(choices) : []);
    showView(viewControls(panel));
  }

  const find = () => send({ type: "find", id: byId("find").value || null });
  byId("find").oninput = find;
  return {
    show,
    // The server has a new seat, with none of this.
    restart() {
      opened = null;
      if (byId("find").value) find();
    },
  };
}

// Keeps a person's look and their axis that is up for as long as the tab, and so through a reload.
function lookMemory(send) {
  const KEY = `spritecast ${location.pathname}`;
  let kept = { look: {} };
  let up; // in the last panel; undefined before a seat's first
  let touched = false; // until then, the server may not have been told yet
  try {
    kept = JSON.parse(sessionStorage[KEY]);
  } catch {}
  for (const name of ["pointerdown", "keydown", "input"])
    addEventListener(name, () => (touched = true), true);
  return {
    restore() {
      const { objects = [], clip } = kept.look;
      [touched, up] = [false, undefined];
      for (const own of objects) send({ type: "look", _look: { objects: [own] } });
      if (clip) send({ type: "look", _look: { clip } });
    },
    note(panel) {
      if (up === undefined && (kept.up ?? panel.up) !== panel.up)
        send({ type: "up_axis", delta: kept.up });
      if (touched) kept = { look: panel.look, up: up === panel.up ? kept.up : panel.up };
      up = panel.up;
      try {
        if (touched && parent === window) sessionStorage[KEY] = JSON.stringify(kept);
      } catch {}
    },
  };
}
