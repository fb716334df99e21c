import math
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from causalshift.errors import InputError
from causalshift.partitions.exhaustive import exhaustive
from causalshift.partitions.pairwise import agglomerative, integer_programme

SEARCHES = [exhaustive, integer_programme, agglomerative]
CONTEXTS = [1, 2, 4, 5, 7, 8]


def every_partition(items):
    if not items:
        yield []
        return
    for rest in every_partition(items[:-1]):
        yield [*rest, (items[-1],)]
        for k, group in enumerate(rest):
            yield [*rest[:k], (*group, items[-1]), *rest[k + 1 :]]


def random_cost(seed):
    rng = np.random.default_rng(seed)
    return cache(lambda group: rng.normal(0, 10))


def spread_cost(means):
    return lambda group: 10 + 100 * len(group) * np.var(means[list(group)])


@pytest.mark.parametrize("seed", range(10))
def test_exhaustive_agrees_with_brute_force(seed):
    cost = random_cost(seed)
    best = min(every_partition(CONTEXTS), key=lambda groups: sum(map(cost, groups)))
    assert exhaustive(cost, CONTEXTS) == sorted(best)


@pytest.mark.parametrize("seed", range(10))
def test_integer_programme_agrees_with_brute_force(seed):
    cost = random_cost(seed)

    def objective(groups):
        pairs = [pair for group in groups for pair in combinations(group, 2)]
        return sum(cost((a, b)) - cost((a,)) - cost((b,)) + math.log2(0.05) for a, b in pairs)

    assert integer_programme(cost, CONTEXTS) == sorted(
        min(every_partition(CONTEXTS), key=objective)
    )


@pytest.mark.parametrize(("gain", "alpha", "groups"), [(4, 0.05, 1), (5, 0.05, 2), (5, 0.01, 1)])
def test_only_a_significant_gain_splits(gain, alpha, groups):
    costs = {(0,): 0, (1,): 0, (0, 1): gain}
    assert len(integer_programme(costs.get, [0, 1], alpha)) == groups


def test_agglomerative_lets_the_full_score_choose_the_number_of_groups():
    def cost(group):  # every pair gains by pooling, but all three do not
        return {(0, 1): -5, (0, 2): -1, (1, 2): -1, (0, 1, 2): 3}.get(group, 0)

    assert agglomerative(cost, [0, 1, 2]) == [(0, 1), (2,)]


@pytest.mark.parametrize(
    ("search", "size"), [(exhaustive, 8), *((each, 50) for each in SEARCHES[1:])]
)
def test_planted_groups_are_found(search, size):
    rng = np.random.default_rng(0)
    planted = rng.integers(4, size=size)
    found = search(spread_cost(planted + rng.normal(0, 0.05, size)), range(size)[::-1])
    assert found == sorted(tuple(np.flatnonzero(planted == label)) for label in set(planted))


@pytest.mark.parametrize("search", SEARCHES)
def test_one_context_or_none(search):
    assert search(random_cost(0), [3]) == [(3,)]
    assert search(random_cost(0), []) == []


def test_bad_requests_are_refused():
    with pytest.raises(InputError, match="agglomerative"):
        exhaustive(random_cost(0), range(30))
