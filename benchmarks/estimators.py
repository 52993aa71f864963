"""Time each estimator beside scikit-learn's, on one thread, and print a Markdown report.

Run `python -m benchmarks.estimators [name filter]` from the repository's root.
"""

import argparse
import ctypes
import platform
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
import scipy
import sklearn
from threadpoolctl import threadpool_limits

from benchmarks.estimator_cases import CASES, SIZES, Case
from benchmarks.estimator_data import load

MEAN_TARGETS = {"classroom": 3, "large": 2}
MEMORY_TARGET = 2
LEAST_MEGABYTES = 1  # smaller peaks are the allocator's noise, and count as this much
QUALITY_SLACK = 0.01
ENOUGH_SECONDS, TOO_SLOW_TO_REPEAT, MAX_ROUNDS = 0.15, 2.0, 30


class Cost(NamedTuple):
    """The least CPU time and peak memory that a call needed."""

    seconds: float
    megabytes: float


class Row(NamedTuple):
    """One case on one data set. Each pair holds our figure, then scikit-learn's."""

    case: Case
    size: str
    data: str
    costs: dict[str, list[Cost]]  # for "fit", and for "query" if there is one
    quality: list[float]

    def speed(self, phase: str) -> float:
        ours, theirs = self.costs[phase]
        return theirs.seconds / ours.seconds

    def memory(self) -> list[float]:
        sides = zip(*self.costs.values())
        return [max(LEAST_MEGABYTES, *(cost.megabytes for cost in side)) for side in sides]

    def lead(self) -> float:
        """Return the share by which our result is better."""
        ours, theirs = self.quality
        return (ours - theirs) / abs(theirs) * (1 if self.case.quality.higher_is_better else -1)


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(call: Callable[[], Any], with_memory: bool) -> Cost:
    """Resident memory, unlike tracemalloc, sees what libsvm and LAPACK take. It needs Linux."""
    if with_memory:
        ctypes.CDLL(None).malloc_trim(0)  # or the call could reuse freed memory unseen
        Path("/proc/self/clear_refs").write_text("5")  # resets this process's peak
        before = peak_megabytes()
    start = time.process_time()
    result = call()  # noqa: F841 (the result's memory counts too)
    seconds = time.process_time() - start
    return Cost(seconds, peak_megabytes() - before if with_memory else np.inf)


def race(calls: list[Callable[[], Any]]) -> list[Cost]:
    """Run the calls in turn, again and again, and return the least cost of each."""
    rounds = []
    while len(rounds) < MAX_ROUNDS:
        rounds.append([measure(call, with_memory=len(rounds) < 2) for call in calls])
        spent = np.array(rounds)[..., 0].sum()
        if spent > (ENOUGH_SECONDS if len(rounds) >= 3 else TOO_SLOW_TO_REPEAT):
            break
    return [Cost(*least) for least in np.min(rounds, axis=0)]


def compare(case: Case, size: str, name: str, seed: int) -> Row:
    data = case.prepare(load(name, seed))
    data = data._replace(X_new=data.X_new[: case.max_queries], y_new=data.y_new[: case.max_queries])
    models = [make(*data.X.shape) for make in (case.ours, case.theirs)]
    costs = {"fit": race([partial(model.fit, data.X, data.y) for model in models])}
    if case.query:
        costs["query"] = race([partial(getattr(m, case.query), data.X_new) for m in models])
    return Row(case, size, name, costs, [case.quality.of(model, data) for model in models])


def figure(value: float, digits: int = 2) -> str:
    return f"{float(f'{value:.{digits}g}'):,.10g}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def cells(row: Row) -> Iterator[str]:
    yield from (row.case.name, row.size, row.data)
    for phase in ("fit", "query"):
        yield " / ".join(figure(1000 * cost.seconds) for cost in row.costs.get(phase, []))
        yield f"{figure(row.speed(phase))}×" if phase in row.costs else ""
    yield " / ".join(map(figure, row.memory()))
    yield f"{row.case.quality.name} " + " / ".join(figure(value, 5) for value in row.quality)


def mean_speed(rows: list[Row], size: str, phase: str) -> float | None:
    """Return the geometric mean in which every estimator counts once, however many its rows."""
    speeds: dict[str, list[float]] = {}
    for row in rows:
        if row.size == size and row.case.in_means and phase in row.costs:
            speeds.setdefault(row.case.name, []).append(row.speed(phase))
    return geometric_mean(map(geometric_mean, speeds.values())) if speeds else None


def misses(rows: list[Row]) -> Iterator[tuple[str, str, str, str]]:
    """Yield the work, the measure, the target and the results of everything that falls short."""
    for size, target in MEAN_TARGETS.items():
        for phase in ("fit", "query"):
            if (mean := mean_speed(rows, size, phase)) and mean < target:
                yield "Geometric mean", phase, f"{target}×", f"{size}: {figure(mean, 3)}×"
    found: dict[tuple[str, str, str], list[str]] = {}
    for row in rows:
        case, (ours, theirs), short = row.case, row.memory(), []
        fit_target = (row.size == "large" and case.large_fit_target) or case.fit_target
        for phase, target in zip(row.costs, (fit_target, case.query_target)):
            if row.speed(phase) < target:
                short.append((phase, f"{target}×", f"{figure(row.speed(phase))}×"))
        if ours > MEMORY_TARGET * theirs:
            short.append(("memory", f"{MEMORY_TARGET}×", f"{figure(ours)} / {figure(theirs)} MB"))
        if row.lead() < -QUALITY_SLACK:
            short.append((case.quality.name, "equal", f"{-row.lead():.1%} worse"))
        for what, wanted, result in short:
            found.setdefault((case.name, what, wanted), []).append(f"{row.data}: {result}")
    for key, results in found.items():
        yield *key, "; ".join(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression for names")
    parser.add_argument("--seed", type=int, default=0, help="of the synthetic data")
    parser.add_argument("--data", nargs="+", help='other data, such as "decaying 5000x80"')
    options = parser.parse_args()
    try:
        for name in options.data or []:
            load(name, options.seed)
    except ValueError as error:
        parser.error(str(error))
    cases = [case for case in CASES if re.search(options.filter, case.name, re.IGNORECASE)]
    if not cases:
        parser.error(f"No name matches. The names are: {'; '.join(c.name for c in CASES)}.")
    if sys.platform != "linux":
        parser.error("Peak memory is read from /proc, so this benchmark needs Linux.")
    warnings.simplefilter("ignore")  # fixed step counts warn; the quality column is the judge
    threadpool_limits(1)

    print("### Every case\n\nEach pair is `mlcore` / scikit-learn.\n")
    print("| Work | Size | Data | Fit, ms | Speed | Query, ms | Speed | Peak MB | Quality |")
    print("|---|---|---|--:|--:|--:|--:|--:|---|")
    rows = []
    for case in cases:
        for size, names in [("other", options.data)] if options.data else zip(SIZES, case.data):
            for name in names:
                rows.append(compare(case, size, name, options.seed))
                print_row(*cells(rows[-1]))
    print("\n### Geometric means\n\n| Size | Fit | Query | Target |\n|---|--:|--:|--:|")
    for size in SIZES:
        means = [mean_speed(rows, size, phase) for phase in ("fit", "query")]
        print_row(size, *(f"{figure(x)}×" if x else "" for x in [*means, MEAN_TARGETS.get(size)]))
    print("\n### Misses\n\n| Work | Measure | Target | Result |\n|---|---|--:|---|")
    for miss in misses(rows):
        print_row(*miss)
    print(
        f"\n{len(rows)} cases in {time.process_time():.0f} s of CPU time, with seed {options.seed}."
        f" Python {platform.python_version()}, NumPy {np.__version__}, SciPy {scipy.__version__},"
        f" scikit-learn {sklearn.__version__}."
    )


if __name__ == "__main__":
    main()
