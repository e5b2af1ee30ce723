// Finding proteins by the words of their headers, or by a list of names.
class Search {
  constructor(rows, onchange) {
    this.rows = rows;
    this.texts = rows.map((row) =>
      [row.id, row.description, row.source, row.prediction, row.relative, row.note].join(" ").toLowerCase(),
    );
    this.box = element("input", {
      type: "search",
      placeholder: "Words, or a pasted list of names",
      spellcheck: false,
      oninput: onchange,
      onpaste: (event) => this.paste(event, onchange),
    });
  }

  // The box holds one line. Of pasted rows or headers, the first word of each is its name.
  paste(event, onchange) {
    const lines = event.clipboardData.getData("text").match(/[^\s>].*/g) ?? [];
    if (lines.length < 2) return;
    event.preventDefault();
    this.box.value = lines.map((line) => line.split(/[\s,;]/)[0]).join(", ");
    onchange();
  }

  // Whether each row is wanted, and the names of a list that no row has.
  find() {
    const text = this.box.value.trim();
    const words = text.match(/[^\s,;">]+/g) ?? [];
    const lower = words.map((word) => word.toLowerCase());
    const all = (test) => words.length > 1 && words.every((word) => test.test(word));
    const separated = words.length > 1 && text.split(/[,;]/).every((item) => !/\S\s+\S/.test(item));
    if (separated || all(/\d/)) return this.findList(words);
    const wanted = this.texts.map((header) => lower.every((word) => header.includes(word)));
    return all(/[\dA-Z]/) && !wanted.includes(true) ? this.findList(words) : { wanted, missing: [] };
  }

  // COX1 is not COX10, nor a protein whose description mentions it while another is called so.
  findList(names) {
    this.byName ??= this.index((row) => row.names);
    const wanted = this.rows.map(() => false);
    const missing = [...new Set(names)].filter((name) => {
      const key = name.toLowerCase();
      const found = this.byName.get(key) ?? this.byWord.get(key);
      for (const row of found ?? []) wanted[row] = true;
      return !found;
    });
    return { wanted, missing };
  }

  get byWord() {
    return (this.words ??= this.index((row) => row.description?.toLowerCase().match(/\w(?:[\w.-]*\w)?/g) ?? []));
  }

  index(keysOf) {
    const index = new Map();
    for (const row of this.rows) {
      for (const key of keysOf(row)) index.has(key) ? index.get(key).push(row.row) : index.set(key, [row.row]);
    }
    return index;
  }
}
