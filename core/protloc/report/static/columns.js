// The columns of the table, and the table as text. A column has a title, a least width in pixels and
// a share of what is left, the `value` by which it sorts, and the `content` of its cell.
const UNIPROT = /^([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})(-\d+)?$/;
const SHOWN_WITH_ANOTHER = [
  ...["id", "description", "source", "note", "organism", "prediction", "confidence", "signal", "cleavage"],
  ...["helices", "topology", "relative", "relative_identity", "relative_location"],
];

// A heading such as Lysosome/Vacuole may wrap at its punctuation.
const breakable = (title) => title.split(/(?<=[/_.])/).flatMap((word) => [word, element("wbr")]);
const plain = (value) =>
  typeof value === "number" && !Number.isInteger(value) ? value.toFixed(2) : String(value ?? "");
// SGD's headers put a line of coordinates between the gene and what it does.
const gist = (description) => description.replace(/^(\S+) SGDID:[^"]*"(.*)"$/, "$1: $2");
const scoreNames = ({ classes, probabilities }) => classes.map((name) => `${probabilities ? "p" : "score"}_${name}`);

// Those of further outputs, which a user's own model may have.
function otherColumns(data) {
  const known = [...SHOWN_WITH_ANOTHER, ...scoreNames(data)];
  return data.columns.filter((name) => !known.includes(name));
}

// A lab's own reference may have other names than UniProt's.
function relativeLink({ relative }) {
  if (!UNIPROT.test(relative)) return relative;
  const href = `https://www.uniprot.org/uniprotkb/${relative}`;
  return element("a", { href, target: "_blank", rel: "noreferrer" }, relative);
}

function tableColumns(data) {
  const column = (name, title, className, width, share, content = (row) => [plain(row[name])]) => {
    const filled = data.proteins.some((row) => (row[name] ?? "") !== "");
    return filled ? [{ title, className, width, share, content, value: (row) => row[name] }] : [];
  };
  const score = (title, value) => ({
    title,
    className: "score",
    width: 48,
    share: 1,
    value,
    content: (row) => [value(row)?.toFixed(2)],
  });
  const anchor = (row) => row.spans.some(([name]) => data.spans[name].kind === "anchor") && "GPI anchor";
  const barrel = (row) => row.spans.some(([name]) => data.spans[name].kind === "strand") && "barrel";
  const others = otherColumns(data);
  const protein = column(
    "id",
    "Protein",
    "protein",
    130,
    data.proteins.some(({ id }) => id.length > 15) ? 3 : 1,
    (row) => [row.id, small(row.source), small(row.note)],
  );
  const location = column("prediction", "Location", "call", 112, 2, (row) => [several(row.prediction)]);
  const findings = [
    ...protein,
    ...column("description", "Description", "description", 130, 5, (row) => [
      element("span", {}, gist(row.description)),
    ]),
    ...location,
    ...column("confidence", "Confidence", "n", 92, 0, (row) => [row.confidence?.toFixed(2)]),
    ...column("signal", "Signal", "signal", 104, 1, (row) => [
      row.signal,
      small(row.cleavage && `cut after ${row.cleavage}`),
      small(anchor(row)),
    ]),
    ...column("helices", "Helices", "n", 66, 0, (row) => [plain(row.helices), small(barrel(row))]),
    ...column("relative", "Relative", "relative", 106, 1, (row) =>
      row.relative ? [relativeLink(row), small(`${percent(row.relative_identity)} identical`)] : [],
    ),
    ...others.filter((name) => !name.startsWith("p_")).flatMap((name) => column(name, name, "other", 90, 1)),
  ];
  const scores = [
    ...data.classes.map((name, place) => score(name, (row) => row.scores[place])),
    ...others.filter((name) => name.startsWith("p_")).map((name) => score(name, (row) => row[name])),
  ];
  return { findings, scores, names: [...protein, ...location] };
}

function tableCell(column, row, probabilities) {
  const cell = column.className === "protein" ? element("th", { scope: "row" }) : element("td");
  cell.append(...column.content(row).filter(Boolean));
  cell.className = column.className;
  cell.dataset.title = column.title;
  const value = column.value(row);
  if (column.className === "score" && value !== null) {
    const shade = probabilities ? value : (Math.tanh(value) + 1) ** 2 / 4;
    cell.classList.toggle("faint", shade < 0.05);
    cell.style.setProperty("--shade", shade.toFixed(2));
  }
  return cell;
}

// The columns that `protloc predict` writes. It is bound for a spreadsheet, so a ' goes before text
// that one would run.
function tableText(data, rows, separator) {
  const places = new Map(scoreNames(data).map((name, place) => [name, place]));
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const text = value.replace(/^[=+\-@\t\r]/, "'$&");
    return /["\n\r]/.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = rows.map((row) =>
    data.columns.map((name) => (places.has(name) ? row.scores[places.get(name)] : row[name])),
  );
  return [data.columns, ...lines].map((line) => `${line.map(cell).join(separator)}\n`).join("");
}
