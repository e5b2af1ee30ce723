// Asking the server. An error has the answer's `status`, which is 0 if there was no answer.
const part = (id) => document.getElementById(id);
const failure = (message, status) => Object.assign(new Error(message), { status });

// The connection can also break while the answer comes, so this reads all of it, `as` json, text or blob.
async function ask(path, options = {}, as = "json") {
  try {
    const response = await fetch(path, options);
    if (response.ok) return await response[as]();
    const refusal = await response.json().catch(() => ({}));
    throw failure(refusal.error ?? `The server answers ${response.status} ${response.statusText}.`, response.status);
  } catch (error) {
    if (error.status || options.signal?.aborted) throw error;
    throw failure("The server does not answer. Is it still running?", 0);
  }
}

async function pause(milliseconds, signal) {
  await new Promise((resume) => {
    setTimeout(resume, milliseconds);
    signal.onabort = resume;
  });
  signal.throwIfAborted();
}

// Asks until the connection is back, or until the server or its proxy has room.
async function insist(path, options, waiting) {
  for (;;) {
    try {
      return await ask(path, options);
    } catch (error) {
      if (![0, 502, 503, 504].includes(error.status)) throw error;
      waiting(
        error.status === 503 ? "The server is busy. Waiting for a place" : "The server does not answer. Trying again",
      );
      await pause(options.body ? 5000 : 1000, options.signal);
    }
  }
}

// A browser may refuse storage, or have none left. The page then only forgets sooner.
function remember(store, key, value) {
  try {
    if (value === undefined) return JSON.parse(window[store].getItem(key));
    window[store].setItem(key, JSON.stringify(value));
  } catch {
    return null;
  }
}
