// The view of one protein: what was called along its sequence, its relative, and its likeliest places.
const LIKELIEST = 5;

function proteinView(data, row) {
  const fact = (title, ...content) => (content[0] ? [element("dt", {}, title), element("dd", {}, ...content)] : []);
  const kin =
    row.relative &&
    `, ${percent(row.relative_identity)} identical, annotated as ${several(row.relative_location ?? "")}`;
  const calls = {
    p_signal: row.signal === "none" ? "no peptide" : `${row.signal} peptide`,
    p_membrane: "bound to a membrane",
    p_gpi: "GPI anchor",
  };
  const chances = Object.entries(calls).flatMap(([name, call]) =>
    row[name] == null ? [] : `${call} ${row[name].toFixed(2)}`,
  );
  const facts = element(
    "dl",
    {},
    ...fact("Description", row.description),
    ...fact("Relative", row.relative && relativeLink(row), kin),
    ...fact("Organism", row.organism),
    ...fact("Length", row.length && counted(row.length, "residue")),
    ...fact("Topology", row.topology),
    ...fact("Probabilities", chances.join("; ")),
  );
  const drawn = row.length && Object.keys(data.spans).length;
  return element(
    "div",
    { className: "view" },
    drawn && sequenceMap(data.spans, row),
    element("div", { className: "columns" }, facts, likeliest(data, row)),
  );
}

function likeliest({ classes, probabilities }, { scores }) {
  const places = classes.map((_, place) => place).filter((place) => scores[place] !== null);
  const lines = places
    .sort((one, other) => scores[other] - scores[one])
    .slice(0, LIKELIEST)
    .map((place) => {
      const bar = probabilities && element("span", { className: "bar", style: `width: ${100 * scores[place]}%` });
      return element("p", {}, element("span", {}, classes[place]), element("span", {}, bar), scores[place].toFixed(2));
    });
  return element("div", { className: "likeliest" }, ...lines);
}

// Outside runs above the line and inside below it. The key gives every position as text.
function sequenceMap(known, { spans: all, length, cleavage }) {
  const among = (kinds) => all.filter(([name]) => kinds.includes(known[name].kind));
  const idle = among(["helix", "strand"]).length ? [] : among(["inside", "outside"]); // sides need a membrane
  const spans = all.filter((span) => !idle.includes(span));
  const along = (residues) => `${(100 * residues) / length}%`;
  const marks = spans.map(([name, start, end]) => {
    const { kind, title } = known[name];
    return element("span", {
      className: kind,
      title: `${title}: ${start}–${end}`,
      style: `left: ${along(start - 1)}; width: ${along(end - start + 1)}`,
    });
  });
  const entry = (kind, text) => element("li", {}, element("span", { className: kind }), text);
  const key = [...new Set(spans.map(([name]) => name))].map((name) => {
    const places = spans
      .filter((span) => span[0] === name)
      .map(([, start, end]) => (start === end ? start : `${start}–${end}`));
    return entry(known[name].kind, `${known[name].title}: ${places.join(", ")}`);
  });
  if (cleavage) {
    marks.push(element("span", { className: "cleavage", style: `left: ${along(cleavage)}` }));
    key.splice(1, 0, entry("cleavage", `cleavage site: after ${cleavage}`));
  }
  return element(
    "div",
    { className: "map" },
    element(
      "div",
      { className: "chain", role: "img", ariaLabel: "The sequence, with the parts that are listed below" },
      ...marks,
    ),
    element("div", { className: "heading" }, small("1"), small(commas(length))),
    key.length
      ? element("ul", {}, ...key)
      : element("p", { className: "hint" }, "Nothing was called along this sequence."),
  );
}
