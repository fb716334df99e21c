"""Time and memory of causalshift, by size, shape and feature. Run it on a quiet machine."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from kit import features, gram
from kit.meter import Cost, apart, call_cost
from kit.pages import Page, command_line, duration, machine, table
from matplotlib.figure import Figure

import causalshift as cs

LIMIT = 90  # seconds for one run; a run that meets it is marked


def sparse(variables: int, **settings: int) -> dict:
    """About one edge a variable, and a fifth of the mechanisms changed in each context."""
    shape = {"density": min(2 / (variables - 1), 0.5), "changed": max(variables // 5, 1)}
    return {"variables": variables, **shape, **settings}


GROWTH = {
    "rows": {n: sparse(10, rows=n // 5) for n in (10_000, 30_000, 100_000, 300_000, 1_000_000)},
    "contexts": {n: sparse(10, contexts=n, rows=200) for n in (10, 20, 50, 100)},
    "variables": {n: sparse(n) for n in (10, 20, 50, 100)},
}
SHAPES = {
    "dense: 15 variables, half of all pairs joined": sparse(15) | {"density": 0.5},
    "a hub with 30 children": {"graph": [("hub", f"X{k}") for k in range(30)], "changed": 6},
    "a variable with 10 parents": {"graph": [(f"X{k}", "sink") for k in range(10)]},
    "a screen: 100 genes, a knockout of each, 50 cells a context": {
        "model": "sergio",
        "variables": 100,
        "density": 0.02,
        "rows": 50,
    },
}
CORES = {
    "40 variables": (sparse(40), {}),
    "15 variables, dense": (sparse(15) | {"density": 0.5}, {}),
    "300,000 rows": (GROWTH["rows"][300_000], {}),
    "6 variables, 20 resamples": (sparse(6), {"bootstrap": 20}),
}
UNITS = ("seconds", "peak MB")
TIME_LIMITS = [1, 2, 5]
SMALL, LARGE = sparse(6), sparse(20, contexts=10, rows=1000)
TINY = sparse(3, contexts=2, rows=40) | {"density": 1.0}
TOO_LARGE = ("`orient`, linc-gp",)


class Run(NamedTuple):
    cost: Cost
    f1: float
    recall: float
    edges: set


class Bench:
    """The sections of the page. With `quick`, each problem is replaced by a tiny one."""

    def __init__(self, quick: bool) -> None:
        self.quick, self.page = quick, Page("scaling.md", quick)

    def growth(self) -> list[str]:
        canvas = Figure((8.7, 4.8), layout="constrained")
        grid, lines = canvas.subplots(2, len(GROWTH), sharex="col"), []
        for (varied, problems), column in zip(GROWTH.items(), grid.T, strict=True):
            sizes, runs = list(problems), [self._discover(each) for each in problems.values()]
            seconds, megabytes, _ = zip(*(run.cost for run in runs), strict=True)
            for axes, values, unit in zip(column, (seconds, megabytes), UNITS, strict=True):
                axes.plot(sizes, values, marker="o", color="black")
                axes.set(xscale="log", xlabel=varied, ylabel=unit)
            column[0].set(yscale="log", xlabel="")
            column[1].set_ylim(bottom=0, top=1.1 * max(megabytes))
            ends = [f"{sizes[k]:,}: {runs[k].cost}, F1 {runs[k].f1:.2f}" for k in (0, -1)]
            slopes = np.polyfit(np.log(sizes), np.log([seconds, megabytes]).T, 1)[0]
            lines.append([varied, *ends, *(f"{slope:.2f}" for slope in slopes)])
        header = ["varied", "least", "most", "exponent of time", "exponent of memory"]
        plot = self.page.image("scaling", "Time and peak memory against size", canvas)
        return [table(header, lines), plot]

    def shapes(self) -> list[str]:
        runs = {name: self._discover(settings) for name, settings in SHAPES.items()}
        lines = [[name, f"{r.f1:.2f}", f"{r.recall:.2f}", r.cost] for name, r in runs.items()]
        return [table(["shape", "F1", "recall", "time and memory"], lines)]

    def cores(self) -> list[str]:
        lines = []
        for name, (settings, options) in CORES.items():
            one, two = (self._discover(settings, n_jobs=n, **options) for n in (1, 2))
            gain = f"{one.cost.seconds / two.cost.seconds:.2f}"
            lines.append(
                [name, one.cost, two.cost, gain, "yes" if one.edges == two.edges else "no"]
            )
        return [table(["problem", "one core", "two cores", "gain", "same graph"], lines)]

    def limits(self) -> list[str]:
        runs = {n: self._discover(GROWTH["variables"][100], time_limit=n) for n in TIME_LIMITS}
        lines = [[duration(n), run.cost, f"{run.f1:.2f}"] for n, run in runs.items()]
        return [table(["`time_limit`", "whole call", "F1"], lines)]

    def features(self) -> list[str]:
        with scratch() as first, scratch() as second:
            small = dict(features.costs(self._sized(SMALL), first, ()))
            large = dict(features.costs(self._sized(LARGE), second, TOO_LARGE))
        lines = [[name, *small[name], *large.get(name, ["not run"] * 2)] for name in small]
        header = ["feature", "small, Python", "small, command", "large, Python", "large, command"]
        return [table(header, lines)]

    def blas(self) -> list[str]:
        lines = []
        for columns, rows in [(16, 500), (48, 500), (48, 20_000)]:
            ours, theirs = apart(gram.rates, columns, rows)
            lines.append(
                [columns, f"{rows:,}", *(f"{x:.1f}" for x in (ours, theirs, ours / theirs))]
            )
        best = apart(gram.best_rate, 100 if self.quick else 1000)
        return [
            table(["columns", "rows", "our loop", "BLAS", "ratio"], lines),
            f"On large square matrices, BLAS reaches {best:.0f} GFLOP/s.",
        ]

    def _sized(self, settings: dict) -> dict:
        return TINY if self.quick else settings

    def _discover(self, settings: dict, **options: float) -> Run:
        """The problem is drawn in another process, so that its making adds nothing to the peak."""
        with scratch() as folder:
            apart(_draw, self._sized(settings), folder / "problem")
            return apart(_solve, folder / "problem", {"time_limit": LIMIT} | options)


def _draw(settings: dict, file: Path) -> None:
    file.write_bytes(pickle.dumps(cs.simulate(**settings)))


def _solve(file: Path, options: dict) -> Run:
    problem = pickle.loads(file.read_bytes())
    cost, result = call_cost(lambda: cs.discover(problem.data, context="context", **options))
    marks = cs.evaluate(result, problem)
    return Run(cost, marks.f1, marks.recall, set(result.graph.edges))


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def _warm_up() -> None:
    """Load each method and the report here, so that no fork is timed while it imports."""
    data = cs.simulate(**TINY).data
    with scratch() as folder:
        for method in ["linc", *features.METHODS, "pooled-pc"]:
            result = cs.discover(data, context="context", method=method, n_jobs=1)
        result.report(folder / "page.html")


def main() -> None:
    sections = ["growth", "shapes", "cores", "limits", "features", "blas"]
    parser = command_line(__doc__)
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    options = parser.parse_args()
    _warm_up()
    bench = Bench(options.quick)
    for name in options.only:
        bench.page.fill(name, *getattr(bench, name)(), machine())


if __name__ == "__main__":
    main()
