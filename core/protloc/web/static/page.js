// Starting and following jobs. The address names the job, so a reload, Back or a bookmark returns to it.
// A result stays on screen until another is ready.
let form;
let shown = null; // the id of the job whose result is on screen
let working = new AbortController();
const recent = new RecentJobs(cancel);

const showError = (error) => say(part("error"), error);

function showWork(stage, fraction = null) {
  if (stage === null && part("working").contains(document.activeElement)) part("predict").focus();
  const appears = part("working").hidden;
  part("working").hidden = stage === null;
  part("predict").ariaDisabled = stage !== null;
  if (part("stage").textContent !== stage) part("stage").textContent = stage;
  if (fraction) part("progress").value = fraction;
  else part("progress").removeAttribute("value");
  if (appears) part("working").scrollIntoView({ block: "nearest" });
}

function setAddress(id, how) {
  history[how](null, "", id ? `#job=${id}` : location.pathname);
  remember("sessionStorage", "job", id ?? null);
}

// Does one thing at a time: the next takes the page over, and leaves a job to run on.
async function work(task) {
  working.abort();
  const { signal } = (working = new AbortController());
  showError(null);
  try {
    await task(signal);
  } catch (error) {
    if (signal.aborted) return;
    showWork(null);
    showError(error);
  }
  setAddress(shown, "replaceState");
  showWork(null);
  recent.refresh();
}

async function submit(signal) {
  const body = await form.body();
  showWork("Reading the sequences");
  const job = await insist("api/jobs", { method: "POST", body, signal }, showWork);
  setAddress(job.id, "pushState");
  await follow(job, signal);
}

async function follow(job, signal) {
  const path = `api/jobs/${job.id}`;
  recent.add(job.id);
  for (let wait = 30; isUnfinished(job); wait = Math.min(wait * 1.5, 400)) {
    showWork(job.state === "waiting" ? "Waiting for another job" : `Predicting ${counted(job.proteins)}`, job.progress);
    await pause(wait, signal);
    job = await insist(path, { signal }, showWork);
  }
  if (job.state === "failed") throw new Error(job.error);
  showResults(job, await insist(`${path}/predictions.json`, { signal }, showWork));
  shown = job.id;
  showWork(null);
  if (document.activeElement.matches("textarea")) return; // the visitor is at the next input already
  part("title").focus({ preventScroll: true });
  part("results").scrollIntoView({ block: "nearest" });
}

// An address without a job stands for this tab's last one.
function openAddress() {
  const id = jobInAddress() ?? remember("sessionStorage", "job");
  const named = Boolean(jobInAddress());
  return work(async (signal) => {
    if (!id || id === shown) return;
    setAddress(id, "replaceState");
    recent.refresh();
    const job = await insist(`api/jobs/${id}`, { signal }, showWork).catch((error) => {
      if (named || error.status !== 404) throw error;
    });
    if (!job) return;
    form.showChoicesOf(job);
    await follow(job, signal);
  });
}

async function cancel(id) {
  await ask(`api/jobs/${id}`, { method: "DELETE" }, "text");
  recent.refresh();
}

part("form").onsubmit = (event) => {
  event.preventDefault();
  if (part("predict").ariaDisabled !== "true") work(submit);
};
part("cancel").onclick = () => {
  const id = jobInAddress();
  work(() => id && id !== shown && cancel(id));
};

ask("api/info")
  .then((info) => {
    part("version").textContent = info.version;
    form = new Form(info);
    addEventListener("popstate", openAddress);
    return openAddress();
  })
  .catch(showError);
