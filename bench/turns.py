"""Runs contenders in turns.

Each has a process of its own, which is stopped outside its turns so that its spinning threads slow
nobody else.
"""

from __future__ import annotations

import math
import multiprocessing
import os
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import report
from contenders import CONTENDERS, LIMIT_PASSES, Run
from workloads import Workload, make

TURN_SECONDS = 0.03

# A peer that has to allocate its result gets recycled huge pages, free of page faults.
RECYCLING = [
    f"glibc.malloc.{setting}"
    for setting in ("hugetlb=1", "mmap_max=0", "arena_max=1", f"trim_threshold={1 << 34}")
]
# The limit is tried with cached stores, and with streaming ones.
CACHED, STREAMING = (
    [f"glibc.cpu.x86_non_temporal_threshold={size}", f"glibc.cpu.x86_rep_movsb_threshold={1 << 32}"]
    for size in (1 << 32, 128 << 10)
)


def shortest(run: Run) -> float:
    best, end = math.inf, time.perf_counter() + TURN_SECONDS
    while (start := time.perf_counter()) < end:
        run()
        best = min(best, time.perf_counter() - start)
    return best


def fingerprint(output: Any) -> float:
    """A weighted sum, which tells results apart without sending them between processes."""
    values = np.asarray(output).ravel()
    weights = np.resize(np.random.default_rng(1).random(8191, np.float32), values.size)
    return float(np.sum(np.abs(values + weights), dtype=np.float64))


def serve(name: str, pipe: Any, sdk: Path | None) -> None:
    """Answers a workload with its spellings' fingerprints, and None with a turn of each."""
    if sdk:
        sys.path.insert(0, str(sdk / "python" / "site-packages"))
    runs: list[Run] = []
    while True:
        if work := pipe.recv():
            runs.clear()
            runs = CONTENDERS[name](make(work, blank=name == "limit"))
            pipe.send([] if name == "limit" else [fingerprint(run()) for run in runs])
        else:
            best = min(map(shortest, runs), default=math.inf)
            pipe.send(best / LIMIT_PASSES if name == "limit" else best)


class Contender:
    def __init__(
        self, name: str, tunables: list[str], cleanup: ExitStack, sdk: Path | None = None
    ) -> None:
        context = multiprocessing.get_context("spawn")
        self.name = report.OTHER if sdk else name
        self.pipe, far = context.Pipe()
        os.environ.update(
            GLIBC_TUNABLES=":".join(tunables), JAX_PLATFORMS="cpu", JAX_ENABLE_X64="1"
        )
        process = context.Process(target=serve, args=(name, far, sdk), daemon=True)
        process.start()
        cleanup.callback(process.kill)
        far.close()
        assert process.pid
        self.pid = process.pid

    def send(self, work: Workload | None) -> None:
        os.kill(self.pid, signal.SIGCONT)
        self.pipe.send(work)

    def receive(self) -> Any:
        try:
            answer = self.pipe.recv()
        except (EOFError, ConnectionError):
            sys.exit(f"{self.name} failed")
        os.kill(self.pid, signal.SIGSTOP)
        return answer

    def turn(self) -> float:
        """The shortest call, in seconds."""
        self.send(None)
        return float(self.receive())
