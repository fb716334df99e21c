"""The best extension of a PDAG, and its margins, against listing all extensions."""

import math
from functools import cache

import numpy as np
import pytest
from all_dags import among, colliders, extensions, random_dag, total, with_knowledge

from causalshift.graphs.dags import edges, is_acyclic
from causalshift.runtime.run import Run
from causalshift.search.evidence import weigh_within
from causalshift.search.scores import Scores
from causalshift.search.within import best_extension


def random_table(seed):
    return cache(lambda child, parents: np.random.default_rng([seed, *parents, 99, child]).random())


def distance_from(truth):
    return lambda child, parents: len({*np.flatnonzero(truth[:, child])} ^ {*parents})


def scores_of(score, graph, deadline=math.inf):
    return Scores(score, len(graph), Run(deadline=deadline))


@pytest.mark.parametrize("known", [0, 0.15, 0.4], ids="{} known".format)
@pytest.mark.parametrize("density", [0.4, 0.8, 1])
def test_the_best_extension_and_its_margins(density, known):
    for seed in range(20):
        rng, score = np.random.default_rng(seed), random_table(seed)
        pdag = with_knowledge(rng, random_dag(rng, 5 + (seed < 3), density), known)
        dags = extensions(pdag)
        costs = np.array([total(score, dag) for dag in dags])
        found = weigh_within(scores_of(score, pdag), pdag)
        assert np.array_equal(found.dag, dags[costs.argmin()])
        for cause, effect in edges(found.dag):
            rival = costs[[dag[effect, cause] for dag in dags]].min(initial=np.inf)
            assert found.direction[cause, effect] == pytest.approx(rival - costs.min())
            lesser = found.dag.copy()
            lesser[cause, effect] = False
            assert found.presence[cause, effect] == pytest.approx(total(score, lesser) - min(costs))


def test_no_family_that_breaks_an_arrow_or_adds_an_edge_is_scored():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        pdag = with_knowledge(rng, random_dag(rng, 5, 0.7), 0.2)
        scores = scores_of(random_table(seed), pdag)
        best_extension(scores, pdag)
        for child, scored in enumerate(scores.known):
            least, most = ({*np.flatnonzero(each[:, child])} for each in (pdag & ~pdag.T, pdag))
            assert all(least <= {*parents} <= most for parents in scored)


def test_a_score_that_cannot_tell_leaves_no_margin():
    pdag = ~np.eye(4, dtype=bool)
    found = weigh_within(scores_of(lambda child, parents: len(parents), pdag), pdag)
    assert among(found.dag, extensions(pdag))
    assert not found.direction[found.dag].any()


def test_a_clique_too_large_to_list():
    truth = random_dag(np.random.default_rng(0), 14, 1)  # one of 14! extensions
    scores = scores_of(distance_from(truth), truth)
    found = weigh_within(scores, truth | truth.T)
    assert np.array_equal(found.dag, truth)
    assert (found.direction[truth] >= 2).all()
    assert sum(map(len, scores.known)) < 14 * 2**13 / 10


def test_a_long_chain():
    size, score = 60, random_table(0)
    line = np.eye(size, k=1, dtype=bool)
    upstream = [line & (np.arange(size) <= root) for root in range(size)]
    costs = np.array([total(score, line & ~part | part.T) for part in upstream])
    found = weigh_within(scores_of(score, line), line | line.T)
    assert total(score, found.dag) == pytest.approx(costs.min())
    for a, b in edges(line):
        margin = found.direction[(a, b) if found.dag[a, b] else (b, a)]
        assert margin == pytest.approx(abs(costs[:b].min() - costs[b:].min()))


def test_without_time_the_answer_is_an_extension_with_no_margins():
    pdag = ~np.eye(6, dtype=bool)
    pdag[0, 5] = pdag[5, 0] = False
    scores = scores_of(random_table(0), pdag, deadline=-math.inf)
    found = weigh_within(scores, pdag)
    assert scores.cut_short
    assert is_acyclic(found.dag) and not colliders(found.dag)
    assert np.array_equal(found.dag | found.dag.T, pdag)
    assert np.isnan(found.direction[found.dag]).all()
