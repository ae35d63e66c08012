// The card that tells of a person's marks and selection.

// Returns a function that shows a panel's `inspection`.
function inspector(send) {
  let tracks = false;
  let last;
  let opened = []; // for each mark, once it has been shown
  const rows = (lines) =>
    lines.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);

  // Several marks are folded, or the card would hide what is being measured.
  function markCard({ id, index, lines }, number, marks) {
    const heading = `${marks.length > 1 ? `${number + 1}: ` : ""}${id} ${index === null ? "(gone)" : `[${index}]`}`;
    const ontoggle = ({ target }) => (opened[number] = target.open);
    return make(
      "details",
      { open: opened[number] ?? marks.length === 1, ontoggle },
      make("summary", { className: "heading" }, heading),
      make("dl", {}, ...rows(lines)),
    );
  }

  byId("track").onclick = () => send({ type: "track", _on: !tracks });
  byId("csv").onclick = () => send({ type: "csv" });
  byId("unmark").onclick = () => send({ type: "unmark" });
  return ({ inspection, navigation }) => {
    const { marks, measures, selected } = inspection;
    byId("inspector").hidden = !marks.length && !selected;
    byId("track").hidden = !marks.length || !navigation;
    byId("track").ariaPressed = tracks = inspection.tracks;
    byId("csv").hidden = !selected;
    byId("count").textContent = selected ? `${selected.toLocaleString("en")} selected` : "";
    // Text that has not changed stays selectable.
    if (last === (last = JSON.stringify([marks, measures]))) return;
    byId("measures").replaceChildren(...rows(measures));
    if (marks.length !== byId("marks").children.length) opened = [];
    byId("marks").replaceChildren(...marks.map(markCard));
  };
}
