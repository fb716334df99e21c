"""What each ingredient of the default method is worth: F1 with it switched off."""

from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
from kit.pages import Page, command_line, table
from kit.public import add_data_option, edges_of, rows_of

import causalshift as cs
from causalshift.codes.fast import code, columns, fit, shifts, target
from causalshift.methods import linc
from causalshift.search.scores import Scores

WITHOUT = {
    "nothing": nullcontext,
    "the surcharge on changes": lambda: patch.object(shifts, "MISFIT", 0.0),
    "parents paying their way": lambda: patch.object(linc, "PayingScores", Scores),
    "the tolerance for an edge": lambda: patch.object(code, "EDGE_TOLERANCE", 0.0),
    "reweighting and finer blocks": lambda: patch.object(fit, "PASSES", 0),
    "finer blocks": lambda: patch.object(fit, "MOST_TERMS", 0),
    "interactions": lambda: patch.object(code, "interactions", lambda parents: ()),
    "shapes by slice": lambda: patch.object(fit, "SLICES", 1),
    "other scales": lambda: patch.object(columns, "targets", lambda *a: target.targets(*a)[:1]),
}
PUBLIC = {
    "DCDI's networks": "dcdi_nn_*",
    "SERGIO": "sergio_*",
    "microservice": "dowhy_*",
    "light tunnel": "chamber_lt_small",
}


def simulated(model, seeds, counts=False):
    problems = []
    for seed in range(seeds):
        problem = cs.simulate(model, seed=seed)
        rows = problem.data.copy()
        rng = np.random.default_rng(seed)
        for name, children in problem.graph.out_degree if counts else ():
            if not children:
                logs = (rows[name] - rows[name].mean()) / rows[name].std()
                rows[name] = rng.poisson(np.exp(logs.clip(-3, 3) - 0.5))
        problems.append((rows, list(problem.graph.edges)))
    return problems


def mean_f1(problems):
    marks = [cs.evaluate(cs.discover(rows, "context"), true).f1 for rows, true in problems]
    return f"{np.mean(marks):.2f}"


def main():
    parser = command_line(__doc__)
    add_data_option(parser)
    options = parser.parse_args()
    seeds = 1 if options.quick else 10
    kinds = {
        "multiplicative": simulated("multiplicative", seeds),
        "linear, ending in counts": simulated("linear", 3 * seeds, counts=True),
    }
    for name, pattern in PUBLIC.items() if options.data and not options.quick else ():
        folders = sorted(options.data.glob(pattern))
        kinds[name] = [(rows_of(folder), edges_of(folder)) for folder in folders]
    lines = []
    for ingredient, switched_off in WITHOUT.items():
        with switched_off():
            lines.append([ingredient, *map(mean_f1, kinds.values())])
    header = ["without", *(f"{name} ({len(problems)})" for name, problems in kinds.items())]
    Page("method.md", options.quick).fill("ablation", table(header, lines))


if __name__ == "__main__":
    main()
