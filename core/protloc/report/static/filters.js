// Which proteins the table shows: the controls above it, and the counts that sum up a proteome.
const SUMMARY_FROM = 20;
const SECRETED = /^(extracellular|secreted|secretory)$/i;

class Filters {
  constructor(data, rows, onchange) {
    Object.assign(this, { data, rows, onchange });
    this.search = new Search(rows, onchange);
    this.menus = { Location: this.locations(), Signal: this.signals(), Helices: this.helices() };
    this.least = element("input", {
      type: "number",
      min: 0,
      max: 1,
      step: 0.05,
      placeholder: "0 to 1",
      oninput: onchange,
    });
    const field = (title, control) =>
      control && element("label", {}, element("span", {}, title), Object.assign(control, { ariaLabel: title }));
    this.controls = element(
      "div",
      { className: "filters", hidden: rows.length < 2 },
      field("Search", this.search.box),
      field("Location", this.menus.Location?.select),
      field("Least confidence", data.probabilities && data.columns.includes("confidence") && this.least),
      field("Signal", this.menus.Signal?.select),
      field("Helices", this.menus.Helices?.select),
    );
    this.tiles = element("div", { className: "summary", hidden: rows.length < SUMMARY_FROM }, ...this.summary());
  }

  // `choices` are [name, test] pairs. Those that no protein meets are left out.
  menu(choices) {
    const tests = new Map();
    const select = element("select", { onchange: this.onchange }, new Option("Any", ""));
    for (const [name, test] of choices) {
      const count = this.rows.filter(test).length;
      tests.set(name, test);
      if (count) select.append(new Option(`${name} (${commas(count)})`, name));
    }
    return select.length > 1 ? { select, tests } : null;
  }

  // The values that rows have, the most frequent first.
  byValue(valuesOf) {
    const counts = new Map();
    for (const value of this.rows.flatMap(valuesOf)) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
    const values = [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one));
    return values.map((value) => [value, (row) => valuesOf(row).includes(value)]);
  }

  has(kind) {
    return (row) => row.spans.some(([name]) => this.data.spans[name].kind === kind);
  }

  locations() {
    return this.menu(this.byValue((row) => row.calls));
  }

  signals() {
    const [signal, anchor] = [this.has("signal"), this.has("anchor")];
    const held = (row) =>
      row.helices > 0 || this.has("strand")(row) || anchor(row) || /lipoprotein|pilin/.test(row.signal);
    return this.menu([
      ["signal peptide", signal],
      ["signal peptide, no membrane", (row) => signal(row) && !held(row)],
      ["transit peptide", this.has("transit")],
      ["lipid anchor", (row) => anchor(row) || /lipoprotein/.test(row.signal)],
      ["GPI anchor", anchor],
      ...this.byValue((row) => [row.signal]),
    ]);
  }

  helices() {
    return this.menu([
      ["none", (row) => row.helices === 0],
      ["1 or more", (row) => row.helices >= 1],
      ["exactly 1", (row) => row.helices === 1],
      ["2 or more", (row) => row.helices >= 2],
      ["6 or more", (row) => row.helices >= 6],
      ["beta barrel", this.has("strand")],
    ]);
  }

  organisms() {
    const found = this.byValue((row) => [row.organism]);
    const each = found.map(([name, test]) =>
      found.length > 1 ? `${name} (${commas(this.rows.filter(test).length)})` : name,
    );
    return element("p", { className: "hint assumed", hidden: !each.length }, `Organism assumed: ${each.join(", ")}.`);
  }

  // Each count is a button that sets its filter, so the controls always say what is shown.
  summary() {
    const secreted = this.data.classes.find((name) => SECRETED.test(name));
    const tiles = [
      ["Secretome", `called ${secreted}`, "Location", secreted],
      [
        "Exported and soluble",
        "a signal peptide, and no helix, barrel or anchor",
        "Signal",
        "signal peptide, no membrane",
      ],
      ["Membrane proteins", "a transmembrane helix or more", "Helices", "1 or more"],
      ["Beta barrels", "transmembrane strands", "Helices", "beta barrel"],
      ["Lipid-anchored", "a GPI anchor, or a lipoprotein", "Signal", "lipid anchor"],
    ];
    return tiles.flatMap(([title, meaning, menu, choice]) => {
      const count = this.rows.filter(this.menus[menu]?.tests.get(choice) ?? (() => false)).length;
      if (!count) return [];
      const tile = button(title, () => this.clear(this.menus[menu].select, choice));
      const share = (100 * count) / this.rows.length;
      tile.append(element("span", {}, element("strong", {}, commas(count)), ` ${share.toFixed(1)}%`), small(meaning));
      return [tile];
    });
  }

  // Drop every filter, but for one `control` that gets this `value`.
  clear(control = null, value = "") {
    for (const one of this.controls.querySelectorAll("input, select")) one.value = one === control ? value : "";
    this.onchange();
  }

  // As on the command line, the confidence that counts is in the location chosen, if there is one.
  apply(rows) {
    const { wanted, missing } = this.search.find();
    const tests = Object.values(this.menus).flatMap((menu) => menu?.tests.get(menu.select.value) ?? []);
    const [least, column] = [this.least.valueAsNumber, this.data.classes.indexOf(this.menus.Location?.select.value)];
    if (least > 0) tests.push((row) => (column < 0 ? row.confidence : row.scores[column]) >= least);
    return { shown: rows.filter((row) => wanted[row.row] && tests.every((test) => test(row))), missing };
  }
}
