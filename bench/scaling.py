"""How jumar's time and memory grow with ten times the data, beside the time of a copy.

Data that outgrows the cache slows a copy too, so the yardstick is the bandwidth limit at each size.
All take turns. Each time is the median over the turns of their shortest call: the shortest of all
would favour the small size, whose many short calls find the quiet moments of a shared machine.
"""

from __future__ import annotations

import argparse
import re
import statistics
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import report
from turns import CACHED, STREAMING, Contender
from workloads import WORKLOADS, Workload

FACTOR = 10
LAPS = 9
CONTENDERS = [("jumar", []), ("limit", CACHED), ("limit", STREAMING)]


def peak_memory(contender: Contender) -> int:
    status = Path(f"/proc/{contender.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


def growth(work: Workload) -> tuple[float, float, float]:
    """Of jumar's time, of the limit's time, and of jumar's memory."""
    with ExitStack() as cleanup:
        small, large = ([Contender(*who, cleanup) for who in CONTENDERS] for _ in range(2))
        for contenders, size in (small, work), (large, work.times(FACTOR)):
            for contender in contenders:
                contender.send(size)
                contender.receive()
                # The peak starts anew, since making and checking the data took memory too.
                Path(f"/proc/{contender.pid}/clear_refs").write_text("5")
        laps = [{who: who.turn() for who in small + large} for _ in range(LAPS)]

        def best(contenders: list[Contender]) -> float:
            return min(statistics.median(lap[who] for lap in laps) for who in contenders)

        return (
            best(large[:1]) / best(small[:1]),
            best(large[1:]) / best(small[1:]),
            peak_memory(large[0]) / peak_memory(small[0]),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the workloads whose names hold this text")
    parser.add_argument("--seed", type=int, default=0, help="of the values and the indices")
    options = parser.parse_args()
    chosen = [replace(work, seed=options.seed) for work in WORKLOADS if options.only in work.name]
    if not chosen:
        parser.error(f"no workload's name holds {options.only!r}")
    print(f"{report.machine()}. Growth with {FACTOR} times the data.\n")
    print(f"| {'workload':28} |    time |  a copy |  memory |\n|{'-' * 30}|{'--------:|' * 3}")
    excess = []
    for work in chosen:
        time, copy, memory = growth(work)
        print(f"| {work.name:28} | {time:7.1f} | {copy:7.1f} | {memory:7.1f} |", flush=True)
        excess.append(time / copy)
    mean = statistics.geometric_mean(excess)
    print(f"\nGeometric mean: the time grows {mean:.2f} times as much as a copy's")


if __name__ == "__main__":
    main()
