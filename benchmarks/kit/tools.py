"""Run one tool on some CSV files: `python tools.py TOOL LIMIT FILE...`, a line of JSON for each.

The peers need their own environment, so this file imports nothing from the project at the top.
Each function below loads a tool, off the clock, and returns a function from a frame to edges.
"""

import contextlib
import json
import random
import signal
import sys
import time

import numpy as np
import pandas as pd


def causalshift():
    import causalshift as cs

    def fit(frame):
        return list(cs.discover(frame, context="context", n_jobs=1).graph.edges)

    fit(cs.simulate(variables=3, rows=100).data)  # loads the compiled loops
    return fit


def causalchange():
    from causalchange import Linc

    return lambda frame: list(Linc(score_type="gam").fit(_prepared(frame)).graph_.edges)


def ut_igsp():
    import causaldag as cd

    def fit(groups):
        random.seed(0)  # its restarts draw from both global generators
        np.random.seed(0)  # noqa: NPY002
        reference, *changed = groups
        moments = cd.partial_correlation_suffstat(reference)
        contrasts = cd.gauss_invariance_suffstat(reference, changed)
        dag, _ = cd.unknown_target_igsp(
            [{"known_interventions": []} for _ in changed],
            set(range(reference.shape[1])),
            cd.MemoizedCI_Tester(cd.partial_correlation_test, moments, alpha=1e-3),
            cd.MemoizedInvarianceTester(cd.gauss_invariance_test, contrasts, alpha=1e-3),
            nruns=50,  # with the default of 5, accuracy depends much on the seed
        )
        return dag.arcs

    return _on_arrays(fit)


def gnies():
    import gnies

    def fit(groups):
        approach = "greedy" if groups[0].shape[1] <= 8 else "rank"
        return np.argwhere(gnies.fit(groups, approach=approach)[1])

    return _on_arrays(fit)


def cd_nod():
    from causallearn.search.ConstraintBased.CDNOD import cdnod

    def fit(groups):
        index = np.vstack([np.full((len(rows), 1), float(k)) for k, rows in enumerate(groups)])
        ends = cdnod(np.vstack(groups), index).G.graph[:-1, :-1]
        tails, heads = ends == -1, ends == 1
        return np.argwhere(tails | (heads & heads.T))

    return _on_arrays(fit)


def _on_arrays(fit):
    """For a tool that takes an array for each context and answers by position."""

    def by_name(frame):
        names = frame.columns.drop("context")
        groups = [rows[names].to_numpy() for _, rows in _prepared(frame).groupby("context")]
        return [(names[cause], names[effect]) for cause, effect in fit(groups)]

    return by_name


def _prepared(frame):
    """What a careful user does for the peers. Contexts are numbered in order of appearance."""
    contexts, values = pd.factorize(frame["context"])[0], frame.drop(columns="context")
    if values.min(axis=None) > 0 and values.skew().median() > 3:
        values = np.log(values)
    values = (values - values.mean()) / values.std()
    if values.groupby(contexts).nunique().min(axis=None) == 1:  # a constant makes them fail
        values += 1e-3 * np.random.default_rng(0).standard_normal(values.shape)
    return values.assign(context=contexts)


TOOLS = {
    "causalshift": causalshift,
    "UT-IGSP": ut_igsp,
    "CD-NOD": cd_nod,
    "GnIES": gnies,
    "causalchange": causalchange,
}


def main(tool, limit, *files):
    answers = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        fit = TOOLS[tool]()
        for file in files:
            frame = pd.read_csv(file)
            wall, cpu = time.perf_counter(), time.process_time()
            signal.setitimer(signal.ITIMER_PROF, float(limit))  # ends the process, even inside C
            edges = fit(frame)
            signal.setitimer(signal.ITIMER_PROF, 0)
            times = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
            print(json.dumps({"edges": edges, **times}), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
