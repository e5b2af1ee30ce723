// A finished job: the reports' table, with the explanations and files that need the server.
let explaining = new AbortController();

function showResults(job, data) {
  const path = `api/jobs/${job.id}`;
  const fetchAs = (form) => async (rows) => {
    const options = { method: "POST", body: JSON.stringify(rows) };
    saveFile(`predictions.${form}`, await ask(`${path}/predictions.${form}`, options, "blob"));
  };
  const downloads = {
    "Download FASTA": fetchAs("fasta"),
    ...(Object.keys(data.spans).length ? { "Download GFF3": fetchAs("gff3") } : {}),
    "Download report": fetchAs("html"),
  };
  const explainRow = (row, place) => explain(`${path}/explanations/${row}`, place);
  new PredictionTable(part("table"), data, { downloads, explain: data.columns.includes("prediction") && explainRow });
  part("title").textContent = jobTitle(job);
  part("results").hidden = false;
}

async function explain(path, place) {
  explaining.abort();
  const { signal } = (explaining = new AbortController());
  say(place, "Masking one window after another…");
  place.focus();
  try {
    place.innerHTML = await ask(`${path}.html`, { signal }, "text"); // from a template that escapes every value
    const message = element("div");
    const download = async () => saveFile("explanation.csv", await ask(`${path}.csv`, {}, "blob"));
    place.append(
      button("Download explanation", () => download().catch((error) => say(message, error))),
      message,
    );
    await place
      .querySelector("img")
      ?.decode()
      .catch(() => {});
    if (document.activeElement === place) place.scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (!signal.aborted) say(place, error);
  }
}
