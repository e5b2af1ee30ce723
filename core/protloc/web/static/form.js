// What to predict: the text or the files, the model and the organism.
const KEPT_LETTERS = 1_000_000;

class Form {
  constructor({ models, limits }) {
    Object.assign(this, { models, limits, files: [], organism: "" });
    part("limits").textContent =
      `FASTA, GenBank or a table with a sequence column, plain or compressed: up to ${limits.upload_bytes / 2 ** 20} MB and ` +
      `${counted(limits.proteins)}. A result is kept for ${Math.round(limits.kept_seconds / 60)} minutes after its last use.`;
    part("model").append(...models.map(({ name }) => new Option(name, name)));
    part("model").onchange = () => this.showModel();
    part("organism").onchange = () => (this.organism = part("organism").value);
    part("sequences").value ||= remember("sessionStorage", "text") ?? "";
    part("sequences").oninput = () => this.choose([]);
    part("upload").onclick = () => part("file").click();
    part("file").onchange = () => this.choose([...part("file").files]);
    part("remove").onclick = () => (this.choose([]), part("sequences").focus());
    part("example").onclick = () => this.loadExample().catch(showError);
    addEventListener("pagehide", () => {
      const text = part("sequences").value;
      remember("sessionStorage", "text", text.length <= KEPT_LETTERS ? text : "");
    });
    // Anywhere: a file that lands beside the box would otherwise replace the page.
    document.ondragover = (event) => {
      if (event.dataTransfer.types.includes("Files")) event.preventDefault();
    };
    document.ondrop = (event) => {
      if (!event.dataTransfer.files.length) return;
      event.preventDefault();
      this.choose([...event.dataTransfer.files]);
      part("chosen").scrollIntoView({ block: "nearest" });
    };
    this.showModel();
  }

  // The organism last chosen holds for every model that can use it.
  showModel() {
    const { name, summary, organisms, organism_choices: choices } = this.models[part("model").selectedIndex];
    const lines = [summary, organisms && `For: ${organisms}`];
    part("about").textContent = lines
      .filter(Boolean)
      .map((line) => line.replace(/\.?$/, "."))
      .join(" ");
    const unstated = new Option(choices.includes("auto") ? "judge it from the proteins" : "any", "");
    part("organism").replaceChildren(
      unstated,
      ...choices.filter((one) => one !== "auto").map((one) => new Option(one)),
    );
    part("organism-choice").hidden = !choices.length;
    const usable = choices.includes(this.organism);
    part("organism").value = usable ? this.organism : "";
    say(
      part("organism-note"),
      this.organism && !usable && `The organism you chose, ${this.organism}, does not apply to ${name}.`,
    );
  }

  showChoicesOf(job) {
    part("model").value = job.model;
    this.organism = job.organism?.replace("auto", "") ?? "";
    this.showModel();
  }

  choose(files) {
    this.files = files;
    const hasText = Boolean(part("sequences").value.trim());
    part("file").value = "";
    part("file-names").textContent = files.map(({ name }) => name).join(", ");
    part("chosen").hidden = !files.length;
    part("unused").hidden = !hasText;
    part("sequences").hidden = files.length > 0 && !hasText;
    showError(this.sizeError(files));
  }

  async loadExample() {
    const example = await ask("example.fasta", {}, "text");
    if (["", example.trim()].includes(part("sequences").value.trim())) {
      part("sequences").value = example;
      this.choose([]);
    } else this.choose([new File([example], "example.fasta")]);
  }

  sizeError(files) {
    const limit = this.limits.upload_bytes;
    const message = `The input is past the limit of ${limit / 2 ** 20} MB. Split it, or use the protloc command.`;
    return files.reduce((sum, { size }) => sum + size, 0) > limit ? new Error(message) : null;
  }

  // Files are read here, since `fetch` reports one that cannot be read as a lost connection.
  async body() {
    const text = part("sequences").value;
    if (!this.files.length && !text.trim()) throw new Error("The box is empty. Paste sequences, or upload a file.");
    const tooLarge = this.sizeError(this.files.length ? this.files : [new Blob([text])]);
    if (tooLarge) throw tooLarge;
    const body = new FormData();
    for (const name of ["model", "organism"]) body.append(name, part(name).value);
    if (!this.files.length) body.append("sequences", text);
    for (const file of this.files) {
      const content = await file.arrayBuffer().catch(() => {
        this.choose([]);
        throw new Error(`${file.name} has changed or moved since you chose it, or is a folder. Choose the file again.`);
      });
      body.append("file", new Blob([content]), file.name);
    }
    return body;
  }
}
