// The table of predictions, in a report and on the web page.
const PAGE_ROWS = 25;
const RUN_ROWS = 100; // drawn at a time, so that showing a whole proteome never stalls the page
const [PRINTED_ROWS, PRINTED_SCORES] = [1000, 16];

class PredictionTable {
  // With `explain(row, place)`, each protein that has a call gets a button. `downloads` are further
  // buttons by name, each a function of the numbers of the rows shown.
  constructor(container, data, { explain = null, downloads = {} } = {}) {
    Object.assign(this, { data, explain, page: 0, all: false, opened: null, columns: tableColumns(data) });
    this.rows = data.proteins.map((protein, row) => ({ ...protein, row, calls: protein.prediction?.split(";") ?? [] }));
    this.filters = new Filters(data, [...this.rows], () => this.filter());
    this.count = element("b", { role: "status" });
    this.clear = button("Clear filters", () => (this.filters.clear(), this.filters.search.box.focus()));
    this.range = element("span");
    this.back = button("Previous", () => this.turn(-1));
    this.next = button("Next", () => this.turn(1));
    this.everything = button("Show all rows", () => ((this.all = !this.all), this.turn(-this.page)));
    this.message = element("div", { ariaLive: "polite" });
    this.head = element("thead");
    this.table = element("table", { className: "proteins" }, this.head);
    this.paging = element("div", { className: "controls paging" }, this.range, this.back, this.next, this.everything);
    this.paper = element("div", { className: "paper" });
    const scores = button(
      data.probabilities ? "Probabilities" : "Scores",
      (pressed) => {
        pressed.ariaPressed = pressed.ariaPressed !== "true";
        this.arrange(pressed.ariaPressed === "true");
        this.turn(0);
      },
      { ariaPressed: false, className: "switch", hidden: !this.columns.scores.length },
    );
    const legend = data.probabilities ? "" : " This model gives scores, not probabilities: the highest wins.";
    container.replaceChildren(
      this.filters.organisms(),
      this.filters.tiles,
      this.filters.controls,
      element("div", { className: "controls actions" }, this.count, this.clear, scores, ...this.actions(downloads)),
      this.message,
      element("div", { className: "scroll listing" }, this.table),
      this.paging,
      element(
        "p",
        { className: "hint legend" },
        `Click a protein to see more of it, or a heading to sort. Copies and downloads hold what the filters show.${legend}`,
      ),
    );
    document.querySelector(".paper")?.remove();
    container.closest("main").append(this.paper); // last, so that plots and facts come on the first sheets
    window.onbeforeprint = () => this.print();
    window.onafterprint = () => this.paper.replaceChildren();
    this.arrange(false);
    this.filter();
  }

  actions(downloads) {
    const copy = (text, what) => {
      copyText(text);
      say(this.message, `Copied ${what} of ${counted(this.shown.length)}.`);
    };
    const numbers = () => this.shown.map(({ row }) => row);
    const actions = [
      ["Copy ids", () => copy(this.shown.map(({ id }) => `${id}\n`).join(""), "the ids")],
      ["Copy table", () => copy(tableText(this.data, this.shown, "\t"), "the table")],
      [
        "Download table",
        () => saveFile("predictions.csv", new Blob([tableText(this.data, this.shown, ",")], { type: "text/csv" })),
      ],
      ...Object.entries(downloads).map(([name, fetch]) => [name, () => fetch(numbers())]),
    ];
    const attempt = async (act) => {
      say(this.message, null);
      if (!this.shown.length) throw new Error("The filters show no protein, so there is nothing to take.");
      await act();
    };
    return actions.map(([name, act]) => button(name, () => attempt(act).catch((error) => say(this.message, error))));
  }

  arrange(withScores) {
    const { findings, names, scores } = this.columns;
    this.visible = withScores ? [...names, ...scores] : findings;
    this.buttons = Boolean(this.explain) && !withScores;
    const sizes = [...this.visible, ...(this.buttons ? [{ width: 78, share: 0 }] : [])];
    this.table.style.setProperty(
      "--columns",
      sizes.map(({ width, share }) => `minmax(${width}px, ${share}fr)`).join(" "),
    );
    this.table.style.setProperty("--least", `${sizes.reduce((sum, { width }) => sum + width, 0)}px`);
    const headings = this.visible.map((column) => {
      const cell = element("th", {
        className: column.className,
        scope: "col",
        ariaSort: column === this.sorted ? this.direction : null,
      });
      cell.append(button("", () => this.sort(cell, column)));
      cell.firstChild.append(...breakable(column.title));
      return cell;
    });
    this.head.replaceChildren(element("tr", {}, ...headings, this.buttons && element("td")));
  }

  // Numbers start with the highest. What is missing goes last either way.
  sort(cell, column) {
    const key = (row) => ((column.value(row) ?? "") === "" ? null : column.value(row));
    const numeric = this.rows.some((row) => typeof key(row) === "number");
    const descending = cell.ariaSort ? cell.ariaSort === "ascending" : numeric;
    for (const other of cell.parentNode.children) other.ariaSort = null;
    this.sorted = column;
    this.direction = cell.ariaSort = descending ? "descending" : "ascending";
    const order = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    this.rows.sort((one, other) => {
      const [a, b] = [key(one), key(other)];
      if (a === null || b === null) return (a === null) - (b === null);
      return descending ? order(b, a) : order(a, b);
    });
    this.filter();
  }

  filter() {
    const { shown, missing } = this.filters.apply(this.rows);
    this.shown = shown;
    this.clear.hidden = shown.length === this.rows.length;
    this.filters.controls.classList.toggle("idle", this.clear.hidden);
    this.count.textContent = (this.clear.hidden ? "" : `${commas(shown.length)} of `) + counted(this.rows.length);
    const more = missing.length > 50 ? ` and ${commas(missing.length - 50)} more` : "";
    say(
      this.message,
      missing.length
        ? `Not found: ${missing.slice(0, 50).join(", ")}${more}.`
        : shown.length
          ? null
          : "No protein matches.",
    );
    this.turn(-this.page);
  }

  turn(pages) {
    this.page += pages;
    const [first, total] = [this.page * PAGE_ROWS, this.shown.length];
    const last = this.all ? total : Math.min(first + PAGE_ROWS, total);
    this.range.textContent = `${commas(first + 1)}–${commas(last)} of ${commas(total)}`;
    this.paging.hidden = total <= PAGE_ROWS;
    this.back.hidden = this.next.hidden = this.all;
    this.back.ariaDisabled = first === 0;
    this.next.ariaDisabled = last === total;
    this.everything.textContent = this.all ? `Show ${PAGE_ROWS} rows at a time` : "Show all rows";
    clearTimeout(this.drawing);
    for (const body of [...this.table.tBodies]) body.remove();
    this.draw(this.shown.slice(first, last), 0);
  }

  draw(rows, from) {
    const lines = rows
      .slice(from, from + RUN_ROWS)
      .flatMap((row) => [this.line(row), row === this.opened?.row && this.opened.line]);
    this.table.append(element("tbody", {}, ...lines));
    if (from + RUN_ROWS < rows.length) this.drawing = setTimeout(() => this.draw(rows, from + RUN_ROWS));
  }

  line(row) {
    const line = element("tr", {}, ...this.visible.map((column) => tableCell(column, row, this.data.probabilities)));
    const toggle = () => (row === this.opened?.row ? this.close() : this.open(row, line));
    line.firstChild.firstChild.replaceWith(
      button(row.id, toggle, { className: "id", ariaExpanded: row === this.opened?.row }),
    );
    if (this.buttons) {
      const explain = () => this.explain(row.row, this.open(row, line));
      line.append(element("td", { className: "explain" }, row.scores[0] !== null && button("Explain", explain)));
    }
    return line;
  }

  // Shows the protein's view under its line. Returns the place for more about it.
  open(row, line) {
    this.close();
    const [view, place] = [proteinView(this.data, row), element("div", { id: "explanation", tabIndex: -1 })];
    view.append(place);
    this.opened = {
      row,
      line: element("tr", { className: "opened" }, element("td", { colSpan: line.cells.length }, view)),
    };
    line.querySelector(".id").ariaExpanded = true;
    line.after(this.opened.line);
    return place;
  }

  close() {
    this.opened?.line.remove();
    this.opened = null;
    this.table.querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", false);
  }

  // Paper cannot scroll or switch, so it gets the findings, and then the scores in tables that fit.
  print() {
    const { findings, names, scores } = this.columns;
    const rows = this.all ? this.shown : this.shown.slice(0, PRINTED_ROWS);
    const sets = [findings];
    for (let from = 0; from < scores.length; from += PRINTED_SCORES)
      sets.push([names[0], ...scores.slice(from, from + PRINTED_SCORES)]);
    const table = (columns) => {
      const headings = columns.map(({ title, className }) => element("th", { className }, element("span", {}, title)));
      const lines = rows.map((row) =>
        element("tr", {}, ...columns.map((column) => tableCell(column, row, this.data.probabilities))),
      );
      return element("table", {}, element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...lines));
    };
    const cut =
      rows.length < this.shown.length &&
      `These are the first ${commas(rows.length)}. Choose "Show all rows" to print all.`;
    const view = this.opened?.line.querySelector(".view").cloneNode(true);
    this.paper.replaceChildren(
      ...(view ? [element("h2", {}, this.opened.row.id), view] : []),
      element("h2", {}, "Proteins"),
      element("p", {}, cut),
      ...sets.map(table),
    );
  }
}

const embedded = document.getElementById("table-data");
if (embedded) new PredictionTable(document.getElementById("table"), JSON.parse(embedded.textContent));
