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
  const setColumn = (to) =>
    change({
      ...without(own, "color_by", "range", "norm"),
      ...(to === undefined ? {} : { color_by: to }),
    });
  const color = control("choice", "Colour", own.color_by, setColumn, {
    options: [undefined, null, ...names],
    names: [AS_SENT, "(one colour)", ...names],
  });
  if (!mapped) return [color];
  function setRange(ends) {
    const [low, high] = ends.map((end, i) => end ?? range?.[i] ?? null);
    if (ends.every((end) => end === null)) optional("range")(undefined);
    else if (low !== null && high !== null) optional("range")([low, high]);
  }
  const setLog = (log) => optional("norm")(log ? "log" : "linear");
  return [
    color,
    control("choice", "Colour map", own.colormap, optional("colormap"), {
      options: [undefined, ...colormaps],
      names: [AS_SENT, ...colormaps],
    }),
    control("interval", "Range", own.range ?? [null, null], setRange, { times, hint: range }),
    control("toggle", "Log scale", norm === "log", setLog),
  ];
}

function testControls({ name, texts, range, times }, test, set) {
  if (!texts) {
    const ends = [test.min ?? null, test.max ?? null];
    const setEnds = ([min, max]) => set({ min, max });
    return [control("interval", name, ends, setEnds, { times, hint: range })];
  }
  if (texts.length >= MOST_LISTED_TEXTS) {
    const setOnly = (text) => set({ ...test, in: text ? [text] : null });
    return [control("text", `${name} is`, test.in?.[0] ?? "", setOnly)];
  }
  const hidden = test.not ?? [];
  return texts.map((text) => {
    const others = hidden.filter((other) => other !== text);
    const setShown = (shown) => set({ ...test, not: shown ? others : [...others, text] });
    return control("toggle", `${name}: ${text || "(missing)"}`, !hidden.includes(text), setShown);
  });
}

function filterControls({ columns }, own, change) {
  const where = own.where ?? {};
  const setTest = (name) => (test) => change({ ...own, where: { ...where, [name]: test } });
  const remove = (name) => () => change({ ...own, where: without(where, name) });
  const filters = Object.entries(where).flatMap(([name, test]) => [
    ...columns
      .filter((column) => column.name === name)
      .flatMap((column) => testControls(column, test, setTest(name))),
    control("button", `Remove the filter on ${name}`, null, remove(name)),
  ]);
  const free = columns.map(({ name }) => name).filter((name) => !Object.hasOwn(where, name));
  const add = (name) => name === null || setTest(name)({});
  const choices = { options: [null, ...free], names: ["(add one)", ...free] };
  return [...filters, control("choice", "Filter", null, add, choices)];
}

function sliceControls({ clip, low, high, middle }, setClip) {
  const slab = slabOf(clip);
  const other = clip.length > 0 && !slab;
  function choose(name) {
    const axis = AXES.indexOf(name);
    if (axis < 0) return setClip(name === AS_SENT ? null : []);
    const half = (high[axis] - low[axis]) * FIRST_SLAB || 1;
    const unit = 10 ** Math.floor(Math.log10(half) - 1);
    const end = (side) => rounded(Math.round((middle[axis] + side) / unit) * unit, 15);
    setClip(planesOf(axis, [end(-half), end(half)]));
  }
  const options = [...(other ? [AS_SENT] : []), "(none)", ...(low ? AXES : [])];
  const chosen = slab ? AXES[slab.axis] : options[0];
  const choice = control("choice", "Slice", chosen, choose, { options });
  if (!slab || !low) return [choice];
  const { axis } = slab;
  const ends = [slab.ends[0] ?? low[axis], slab.ends[1] ?? high[axis]];
  const span = { min: Math.min(low[axis], ends[0]), max: Math.max(high[axis], ends[1]) };
  const slider = (label, value, to) =>
    control("slider", label, value, (typed) => setClip(planesOf(axis, to(typed))), span);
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
    const choose = (to) => ((wanted = to), show());
    const setScale = (scale) => change({ ...own, scale });
    const reset = () => change({ id, visible: own.visible ?? true });
    const ofObject = [
      ...(problem ? [control("note", `This look does not apply now: ${problem}`)] : []),
      ...colorControls(choices, own, change),
      control("slider", "Size", own.scale ?? 1, setScale, { min: 0.05, max: 5, step: 0.05 }),
      ...filterControls(choices, own, change),
      control("button", "Reset the look", null, reset),
    ].map((each) => ({ ...each, of: id }));
    const chooser = control("choice", "Object", id, choose, { options: ids });
    return ids.length > 1 ? [chooser, ...ofObject] : ofObject;
  }

  function viewControls({ choices, up, navigation }) {
    const setUp = (name) => send({ type: "up_axis", delta: AXES.indexOf(name) });
    return [
      ...(choices ? sliceControls(choices, (clip) => send({ type: "look", _look: { clip } })) : []),
      ...(up === null || !navigation
        ? []
        : [control("choice", "Up", AXES[up], setUp, { options: AXES })]),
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
      ...objects.map(({ id, hidden }) =>
        control("toggle", id, !hidden, (on) => send({ type: on ? "show" : "hide", id })),
      ),
      ...(unlisted ? [control("note", `and ${unlisted.toLocaleString("en")} more`)] : []),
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
