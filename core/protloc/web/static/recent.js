// This browser's jobs, so that one that was left can be opened or cancelled. Only their ids are stored.
const RECENT_JOBS = 12;

class RecentJobs {
  constructor(cancel) {
    this.cancel = cancel;
  }

  get ids() {
    return remember("localStorage", "jobs") ?? [];
  }

  add(id) {
    remember("localStorage", "jobs", [...new Set([id, ...this.ids])].slice(0, RECENT_JOBS));
  }

  async status(id) {
    return ask(`api/jobs/${id}`).catch(({ status }) => {
      if (status === 404)
        remember(
          "localStorage",
          "jobs",
          this.ids.filter((other) => other !== id),
        );
    });
  }

  // Lists all but the job in the address, which the page itself shows.
  async refresh() {
    const answers = await Promise.all(this.ids.map((id) => this.status(id)));
    const jobs = answers.filter((job) => job && job.id !== jobInAddress());
    const unfinished = jobs.filter(isUnfinished).length;
    const states = jobs.map(({ id, state }) => id + state).join();
    if (states !== this.states) this.show(jobs, unfinished); // drawing again would drop the focus
    this.states = states;
    clearTimeout(this.timer);
    if (unfinished) this.timer = setTimeout(() => this.refresh(), 2000);
  }

  show(jobs, unfinished) {
    const lines = jobs.map((job) => {
      const link = element("a", { href: `#job=${job.id}` }, jobTitle(job));
      const cancel = () => (part("recent").firstChild.focus(), this.cancel(job.id).catch(showError));
      return element(
        "li",
        { className: "controls" },
        link,
        element("span", { className: "tag" }, job.state),
        isUnfinished(job) && button("Cancel", cancel),
      );
    });
    part("recent").hidden = !jobs.length;
    part("recent").open ||= unfinished > 0;
    part("recent").firstChild.textContent = `Your other jobs (${jobs.length})`;
    part("recent").lastChild.replaceChildren(...lines);
  }
}

const isUnfinished = ({ state }) => ["waiting", "running"].includes(state);
const jobInAddress = () => location.hash.match(/^#job=([\w-]+)$/)?.[1];

function jobTitle({ proteins, files, model, organism }) {
  const from = files.length ? ` of ${files.length > 3 ? counted(files.length, "file") : files.join(", ")}` : "";
  return `${counted(proteins)}${from}, by ${model}${organism ? `, as ${organism}` : ""}`;
}
