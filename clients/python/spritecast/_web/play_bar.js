// The play button and the timeline.
const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8];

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
      speed.replaceChildren(...rates.map((each) => new Option(`${rounded(each, 6)}×`, each)));
      speed.value = rate;
    });
  };
}
