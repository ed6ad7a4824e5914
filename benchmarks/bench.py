"""What the benchmarks share: data, scratch space, and timing a command with all its processes."""

import gzip
import json
import os
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import psutil

from tests.servers.releases import local_server

PRODUCT = [sys.executable, "-m", "ucphrase_index"]
SMALL_TRAINING = ("--field", "title", "--field", "abstract", "--max-docs", 1000)
FIELDS = ["--field", "title", "--field", "abstract"]


@dataclass
class Run:
    seconds: float
    peak_mb: int  # The summed proportional set size of the process and its children.
    temporary_mb: int  # The most that their files in TMPDIR held.
    output: Path
    parents_share: float  # Of the CPU time of the process and its children.

    def json(self):
        return json.loads(self.output.read_text())

    def lines(self):
        with self.output.open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]


@dataclass(eq=False)
class Bench:
    data: Path
    scratch: Path
    spacy_model: str
    device: str
    resources: ExitStack
    annif_python: str | None = None

    @cached_property
    def node(self):
        """An Elasticsearch that shares the cores, for all the sections that need one."""
        return self.resources.enter_context(
            local_server("elasticsearch-8", heap="2g", quick_start=False)
        )

    @cache  # noqa: B019 - there is one bench
    def trained(self, name, *options):
        """The folder of a model trained without labels on a set, and facts about the run."""
        file = self.file(self.abstracts[:10_000] if name == "acl" else self.records(name))
        where, model = (
            ["--url", self.node.url] if name == "acl" else ["--db", f"{file}.db"],
            f"{file}.model",
        )
        self.product("load", "corpus", file, *where)
        run = self.product("train", "corpus", "--out", model, "--format", "json", *where, *options)
        return model, {
            "seconds": round(run.seconds),
            "peak MB": run.peak_mb,
            "agreement": run.json()["agreement"],
        }

    @cache  # noqa: B019 - there is one bench
    def enriched(self, count, *options, name="acl"):
        """Loads that many abstracts as the index NAME-COUNT and enriches them. Returns the run."""
        url, index = ["--url", self.node.url], f"{name}-{count}"
        self.product("load", index, self.file(self.abstracts[:count]), *url)
        return self.product("enrich", index, *FIELDS, *options, *url, "--format", "json")

    def records(self, name):
        with gzip.open(self.data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    @cached_property
    def abstracts(self):
        """All of them, in a seeded random order. `shuffled` is another one's date."""
        years = sorted(path.name.split(".")[0] for path in self.data.glob("acl/*.jsonl.gz"))
        records = [record for year in years for record in self.records(f"acl/{year}")]
        random.Random(1).shuffle(records)
        dates = random.Random(2).sample([record["date"] for record in records], len(records))
        return [record | {"shuffled": date} for record, date in zip(records, dates, strict=True)]

    def file(self, records):
        with tempfile.NamedTemporaryFile(
            "w", dir=self.scratch, suffix=".jsonl", delete=False
        ) as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        return file.name

    def product(self, *arguments, threads=None):
        return self.run(*PRODUCT, *arguments, threads=threads)

    def report(self, *arguments):
        return self.product(*arguments, "--format", "json").json()

    def peer(self, name, file, *options):
        return self.run(
            sys.executable,
            "-m",
            "benchmarks.peers",
            name,
            file,
            "--spacy-model",
            self.spacy_model,
            *options,
        )

    def peer_seconds(self, name, count, scaled_to):
        """A peer's time for some abstracts, with all but its start-up scaled to more."""
        start_up, whole = (
            self.peer(name, self.file(self.abstracts[:n]), "--top", 10).seconds for n in (2, count)
        )
        return start_up + (whole - start_up) * scaled_to / count

    def run(self, *command, threads=None):
        output, log, peak = Path(self.file([])), Path(self.file([])), 0
        env = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
        env["TMPDIR"], temporary = tempfile.mkdtemp(dir=self.scratch), 0
        with output.open("wb") as out, log.open("wb") as errors:
            started = time.perf_counter()
            process = psutil.Popen(list(map(str, command)), stdout=out, stderr=errors, env=env)
            with ThreadPoolExecutor(1) as waiter:
                # This wait leaves the process's times to be read.
                ending = waiter.submit(os.waitid, os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
                while not ending.done():
                    with suppress(psutil.Error, OSError):
                        family = [process, *process.children(recursive=True)]
                        peak = max(peak, sum(member.memory_full_info().pss for member in family))
                        temporary = max(temporary, _bytes_in(env["TMPDIR"], family))
                    wait([ending], 0.3 if time.perf_counter() - started < 5 else 2)
            seconds, times = time.perf_counter() - started, process.cpu_times()
            process.wait()
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{log.read_text()[-3000:]}")
        share = sum(times[:2]) / sum(times[:4])
        return Run(seconds, round(peak / 1e6), round(temporary / 1e6), output, share)


def _bytes_in(folder, processes):
    """The size of the folder's files, with those that have no name but are open in a process."""
    descriptors = (path for p in processes for path in Path(f"/proc/{p.pid}/fd").iterdir())
    opened = (path for path in descriptors if str(path.readlink()).startswith(folder))
    files = (path.stat() for path in (*opened, *Path(folder).rglob("*")))
    return sum({file.st_ino: file.st_size for file in files}.values())
