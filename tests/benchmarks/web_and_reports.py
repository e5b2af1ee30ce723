"""How fast an explanation, the server under load and a large report are.

python tests/benchmarks/web_and_reports.py PROTEOME [MODEL]
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

import protloc

PROTLOC = [sys.executable, "-m", "protloc"]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def show(what, times):
    print(f"{what}: median {statistics.median(times):.3f} s, worst {max(times):.3f} s", flush=True)


def time_explain(sequence, name, model):
    command = [*PROTLOC, "explain", "-", "--model", name]
    options = {"input": sequence, "text": True, "capture_output": True, "check": True}
    show("explain, command", [seconds(lambda: subprocess.run(command, **options)) for _ in "123"])
    protloc.explain([sequence], model)
    show("explain, loaded", [seconds(lambda: protloc.explain([sequence], model)) for _ in "123"])


def time_server(proteome, sequence, name):
    command = [*PROTLOC, "serve", "--model", name, "--port", "0", "--quiet"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stderr.readline())[0]
            load_server(
                httpx.Client(base_url=address, trust_env=False, timeout=60), proteome, sequence
            )
        finally:
            server.terminate()


def load_server(client, proteome, sequence):
    def predict(_=None):
        client.post("/api/predict", content=sequence).raise_for_status()

    predict()
    with ThreadPoolExecutor(20) as pool:
        show("20 requests at once", [seconds(lambda: list(pool.map(predict, range(20))))])
    start, pages, predictions = time.perf_counter(), [], []
    job = client.post("/api/jobs", content=proteome.read_bytes()).headers["location"]
    while client.get(job).json()["state"] in ("waiting", "running"):
        pages.append(seconds(lambda: client.get("/").raise_for_status()))
        predictions.append(seconds(predict))
        time.sleep(0.2)
    client.get(f"{job}/predictions.json").raise_for_status()
    show("the proteome", [time.perf_counter() - start])
    show("meanwhile, the page", pages)
    show("meanwhile, one protein", predictions)


def time_report(found, path):
    show(f"write a report of {len(found):,}", [seconds(lambda: protloc.write_report(found, path))])
    print(f"its size: {path.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as driver:
        options = {
            "executable_path": shutil.which("chromium"),
            "args": ["--disable-background-networking", "--disable-component-update"],
            "chromium_sandbox": os.getuid() != 0,
        }
        page = driver.chromium.launch(**options).new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy():
            page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(one["value"] for one in metrics if one["name"] == "TaskDuration")

        def stall(action, argument):
            """The CPU time of the page's main thread, which other programs do not disturb."""
            before = busy()
            action(argument)
            return busy() - before

        page.goto(path.as_uri())
        show("open it", [busy()])
        search, place = page.get_by_label("Search"), page.get_by_label("Location", exact=True)
        texts = "k", "kinase", ", ".join(found.ids[::20]), ""
        show("search", [stall(search.fill, text) for text in texts])
        show(
            "filter",
            [stall(place.select_option, name) for name in (*found.labels[0].split(";"), "")],
        )
        headings = page.locator("thead button").all()
        show("sort", [stall(heading.dispatch_event, "click") for heading in headings[::-1]])
        show("show all rows", [stall(page.get_by_text("Show all rows").dispatch_event, "click")])


if __name__ == "__main__":
    proteome, name = Path(sys.argv[1]), (sys.argv[2:] or ["auto"])[0]
    model, proteins = protloc.load(name), protloc.read(proteome)
    (sequence,) = proteins[int(np.abs(proteins.lengths - 500).argmin())].sequences()
    time_explain(sequence, name, model)
    time_server(proteome, sequence, name)
    with tempfile.TemporaryDirectory() as folder:
        time_report(model.predict(proteins), Path(folder) / "report.html")
