from dataclasses import replace

import numpy as np
import pytest

from causalshift.graphs.constraints import Constraints
from causalshift.graphs.dags import cpdag, is_acyclic
from causalshift.runtime.run import Run
from causalshift.search.ges import greedy_equivalence
from causalshift.search.scores import Scores
from causalshift.simulation.random_graphs import random_dag

SIZE = 7
FREE = Constraints.none(SIZE)


def system(seed):
    """A DAG, and the BIC of its linear Gaussian law with no sampling error."""
    rng = np.random.default_rng(seed)
    dag = random_dag("erdos-renyi", SIZE, 0.4, rng)
    mixing = np.linalg.inv(np.eye(SIZE) - dag * rng.uniform(0.5, 1.5, dag.shape))
    covariance = mixing.T @ mixing

    def log_det(nodes):
        return np.linalg.slogdet(covariance[np.ix_(nodes, nodes)])[1]

    return (
        dag,
        lambda child, parents: (
            1e10 * (log_det([child, *parents]) - log_det(parents)) + len(parents)
        ),
    )


@pytest.mark.parametrize("seed", range(25))
def test_a_consistent_score_gives_the_true_class(seed):
    dag, score = system(seed)
    assert np.array_equal(cpdag(greedy_equivalence(Scores(score, SIZE, Run()), FREE)), cpdag(dag))


def test_the_score_chooses_within_the_class():
    def score(child, parents):
        return {(0, (1,)): -9, (1, (0,)): -5, (1, (2,)): -6, (2, (1,)): -7}.get(
            (child, parents), len(parents)
        )

    found = greedy_equivalence(Scores(score, 3, Run()), Constraints.none(3))
    assert np.argwhere(found).tolist() == [[1, 0], [1, 2]]


@pytest.mark.parametrize("seed", range(25))
def test_any_constraints_are_obeyed_and_forbidden_sets_never_scored(seed):
    rng = np.random.default_rng(100 + seed)
    required = random_dag("erdos-renyi", SIZE, 0.15, rng)
    allowed = FREE.allowed & (rng.random((SIZE, SIZE)) < 0.7) | required
    scores = Scores(system(seed)[1], SIZE, Run())
    found = greedy_equivalence(scores, replace(FREE, allowed=allowed, required=required))
    assert is_acyclic(found) and (found <= allowed).all() and (required <= found).all()
    assert all(
        allowed[list(parents), child].all()
        for child in range(SIZE)
        for parents in scores.known[child]
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_true_causal_order_gives_the_true_graph(seed):
    dag, score = system(seed)
    allowed = FREE.allowed & (np.linalg.inv(np.eye(SIZE) - dag).T < 0.5)
    found = greedy_equivalence(Scores(score, SIZE, Run()), replace(FREE, allowed=allowed))
    assert np.array_equal(found, dag)


def test_out_of_time_it_returns_what_is_required():
    dag, score = system(0)
    required = dag & (np.arange(SIZE) < 3)
    scores = Scores(score, SIZE, Run(deadline=0))
    assert np.array_equal(greedy_equivalence(scores, replace(FREE, required=required)), required)
    assert scores.cut_short


def test_turning_undoes_a_collider_that_was_a_good_first_step():
    costs = {(1, (0,)): -10, (1, (0, 2)): -16, (2, (1,)): -5, (0, (1,)): -20}

    def score(child, parents):  # 0 → 1 ← 2 is the cheapest way to add to 0 − 1, but not the best
        return costs.get((child, parents), len(parents))

    found = greedy_equivalence(Scores(score, 3, Run()), Constraints.none(3))
    assert np.argwhere(found).tolist() == [[1, 0], [1, 2]]
