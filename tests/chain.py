"""CHAIN: X → Y → Z, nonlinear, in contexts a, b and c, with Y's mechanism different in c."""

import numpy as np
import pandas as pd

EDGES = {("X", "Y"), ("Y", "Z")}
PARTITIONS = {"X": [["a", "b", "c"]], "Y": [["a", "b"], ["c"]], "Z": [["a", "b", "c"]]}


def usual(x):
    return 2 * np.tanh(x) + 0.3 * x


def altered(x):
    return x**2 * 0.8 - 1 - 0.8 * x


def block(rng, rows, mechanism=usual, shift=0.0):
    x = rng.normal(shift, 1, rows)
    y = mechanism(x) + rng.normal(0, 0.4, rows)
    return pd.DataFrame({"X": x, "Y": y, "Z": y + np.sin(1.5 * y) + rng.normal(0, 0.4, rows)})


def stack(blocks):
    return pd.concat([f.assign(context=name) for name, f in blocks.items()], ignore_index=True)


def chain(seed=0, sizes=(300, 300, 300)):
    rng = np.random.default_rng(seed)
    plan = zip("abc", sizes, (usual, usual, altered), strict=True)
    return stack({name: block(rng, rows, mechanism) for name, rows, mechanism in plan})
