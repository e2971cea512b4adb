"""Times jumar beside PyTorch, ONNX Runtime, JAX, NumPy and the memory's bandwidth.

Turns are interleaved, the shortest call counts, and results must agree.
"""

from __future__ import annotations

import argparse
import math
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import report
from contenders import PEERS
from turns import CACHED, RECYCLING, STREAMING, Contender
from workloads import WORKLOADS, Workload

LAPS = 4


def measure(work: Workload, contenders: list[Contender]) -> dict[str, float]:
    for contender in contenders:
        contender.send(work)
    prints = {contender.name: contender.receive() for contender in contenders}
    for name, own in prints.items():
        if not np.allclose(own, prints["jumar"][0], rtol=1e-7, atol=0):
            sys.exit(f"{work.name}: {name} and jumar give different results")
    best = dict.fromkeys(prints, math.inf)
    for contender in contenders * LAPS:
        best[contender.name] = min(best[contender.name], contender.turn())
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the workloads whose names hold this text")
    parser.add_argument("--chart", type=Path, help="an .svg or .png file to draw")
    parser.add_argument("--against", type=Path, help="another SDK, to time in place of the peers")
    options = parser.parse_args()
    if options.against and (options.chart or not (options.against / "python").is_dir()):
        parser.error("--against takes an SDK that has the Python package, and draws no chart")
    chosen = [work for work in WORKLOADS if options.only in work.name]
    if not chosen:
        parser.error(f"no workload's name holds {options.only!r}")
    results: report.Results = {}
    with ExitStack() as cleanup:
        contenders = [Contender("jumar", RECYCLING, cleanup)]
        if options.against:
            contenders += [Contender("jumar", RECYCLING, cleanup, options.against.resolve())]
        else:
            contenders += [Contender(name, RECYCLING, cleanup) for name in PEERS]
            contenders += [Contender("limit", stores, cleanup) for stores in (CACHED, STREAMING)]
        print(report.heading(list(dict.fromkeys(contender.name for contender in contenders))))
        for work in chosen:
            results[work.name] = measure(work, contenders)
            print(report.row(work.name, results[work.name]), flush=True)
    print(f"\n{report.summary(results)}")
    if options.chart:
        report.draw(results, options.chart)


if __name__ == "__main__":
    main()
