"""How often each test of invariance raises an alarm at 0.05, without a change and with one.

python benchmarks/false_alarms.py [--repeats 400] [--rows 200] [--tests kci fisher-z]
"""

import argparse
import time

import numpy as np
from threadpoolctl import threadpool_limits

from causalshift.data.prepare import prepare
from causalshift.independence.coefficients import Coefficients
from causalshift.independence.named import OF_INVARIANCE, build

ALPHA = 0.05


def line(z, noise):
    return z.sum(axis=1) + noise


def curve(z, noise):
    return (np.sin(2 * z) + z**2 / 2).sum(axis=1) + noise


def product(z, noise):
    return curve(z, 0) * np.exp(noise / 3)


# name: parents, the mechanism in the first context, and in the second
SCENARIOS = {
    "root": (0, line, line),
    "line": (1, line, line),
    "curve": (1, curve, curve),
    "3 parents": (3, curve, curve),
    "product": (1, product, product),
    "root moved": (0, line, lambda z, noise: line(z, noise) + 0.3),
    "offset": (1, curve, lambda z, noise: curve(z, noise) + 0.4),
    "noise": (1, curve, lambda z, noise: curve(z, 1.4 * noise)),
    "slope": (1, curve, lambda z, noise: curve(z, noise) + 0.4 * (z[:, 0] - 0.25)),
}


def draw(scenario, rows, rng):
    """Two contexts. The parents' mean and spread always differ between them."""
    parents, *mechanisms = SCENARIOS[scenario]
    contexts = []
    for mechanism, (mean, spread) in zip(mechanisms, [(0, 1), (0.5, 1.3)], strict=True):
        z = rng.normal(mean, spread, (rows, parents))
        child = mechanism(z, rng.normal(size=rows))
        contexts.append(np.column_stack([child, z, rng.normal(size=rows)]))
    return prepare(contexts), tuple(range(1, parents + 1))


def p_value(test, table, parents):
    built = Coefficients(table, True) if test == "mc" else build(test, table, 0, pooled=False)[0]
    aspects = built.shifts(0, parents)[:, 0, 1]
    return len(aspects) * aspects.min()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=400)
    parser.add_argument("--rows", type=int, default=200, help="in each context")
    parser.add_argument("--tests", nargs="+", default=[*OF_INVARIANCE, "mc"])
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    problems = [[draw(s, options.rows, rng) for _ in range(options.repeats)] for s in SCENARIOS]
    print("| test |", " | ".join(SCENARIOS), "| ms |")
    print("|---" * (len(SCENARIOS) + 2) + "|")
    for test in options.tests:
        start = time.process_time()
        p_values = np.array([[p_value(test, *problem) for problem in each] for each in problems])
        milliseconds = 1000 * (time.process_time() - start) / p_values.size
        rates = " | ".join(f"{rate:.3f}" for rate in (p_values <= ALPHA).mean(axis=1))
        print(f"| `{test}` | {rates} | {milliseconds:.1f} |", flush=True)
        if failed := np.isnan(p_values).sum():
            print(f"{failed} of these tests could not be run")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
