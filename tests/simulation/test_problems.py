from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import causalshift as cs
from causalshift.simulation import sergio
from causalshift.simulation.random_graphs import random_dag


def labels(groups):
    return {context: label for label, group in enumerate(groups) for context in group}


@pytest.mark.parametrize("model", ["additive", "multiplicative", "linear", "sergio"])
def test_a_seed_fixes_the_problem(model):
    first, again, other = (cs.simulate(model, rows=20, seed=seed) for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first.data, again.data)
    assert not first.data.equals(other.data)
    assert list(first.data) == ["context", *first.graph] == ["context", *first.partitions]
    assert nx.is_directed_acyclic_graph(first.graph)


@pytest.mark.parametrize("intervention", ["soft", "noise", "hard"])
@pytest.mark.parametrize("model", ["additive", "multiplicative", "linear"])
def test_recorded_changes_are_the_real_ones(model, intervention):
    """Where the cause is the same in two contexts, the effect's law changes with its mechanism."""
    seen = set()
    for seed in range(4):
        problem = cs.simulate(
            model,
            graph=[("x", "y")],
            changed=1,
            contexts=4,
            rows=3000,
            intervention=intervention,
            seed=seed,
        )
        x, y = (labels(problem.partitions[name]) for name in "xy")
        rows = dict(list(problem.data.groupby("context")))
        for context in range(1, 4):
            a, b = rows[0], rows[context]
            assert (stats.ks_2samp(a.x, b.x).pvalue < 1e-4) == (x[0] != x[context])
            if x[0] == x[context]:
                upper = [each.y[each.x > a.x.median()] for each in (a, b)]
                assert y[0] != y[context] and stats.ks_2samp(*upper).pvalue < 1e-4
            seen.add(x[0] == x[context])
    assert seen == {True, False}


def test_contexts_in_one_group_share_their_regression():
    problem = cs.simulate(
        "linear", density=0.5, rows=4000, contexts=6, intervention="mixed", shared=2
    )
    for name, groups in problem.partitions.items():
        fits = []
        for _, rows in problem.data.groupby("context"):
            design = np.c_[np.ones(len(rows)), rows[list(problem.graph.pred[name])]]
            weights, squares, *_ = np.linalg.lstsq(design, rows[name])
            fits.append(np.r_[weights, np.log(squares)])
        for a, b in combinations(range(6), 2):
            same = labels(groups)[a] == labels(groups)[b]
            assert (np.abs(fits[a] - fits[b]).max() < 0.15) == same


@pytest.mark.parametrize("changed", range(7))
def test_each_context_changes_as_many_as_asked(changed):
    partitions = cs.simulate(changed=changed, rows=5).partitions.values()
    for context in range(1, 5):
        assert sum(context not in groups[0] for groups in partitions) == changed


def test_changed_mechanisms_can_be_shared():
    problem = cs.simulate(contexts=9, changed=6, shared=2, rows=5)
    assert all(sorted(map(len, groups)) == [1, 4, 4] for groups in problem.partitions.values())


def test_an_edge_that_is_cut_everywhere_is_not_in_the_truth():
    problem = cs.simulate(graph=[("x", "y")], intervention="hard", baseline=False, rows=5)
    assert not problem.graph.edges
    assert problem.partitions["y"] == [[0, 1, 2, 3, 4]]


@pytest.mark.parametrize("model", ["additive", "multiplicative"])
def test_a_deep_chain_stays_finite(model):
    values = cs.simulate(model, graph=nx.path_graph(400, nx.DiGraph), rows=50).data.iloc[:, 1:]
    assert np.isfinite(values.to_numpy()).all()
    assert np.allclose(values.std(ddof=0), 1)


@pytest.mark.parametrize("topology", ["erdos-renyi", "scale-free"])
@pytest.mark.parametrize("density", [0.1, 0.5, 0.9])
def test_density_is_the_share_of_pairs_joined(topology, density):
    rng = np.random.default_rng(0)
    edges = np.mean([random_dag(topology, 20, density, rng).sum() for _ in range(30)])
    assert edges / 190 == pytest.approx(density, abs=0.02)


def test_scale_free_graphs_have_hubs():
    rng = np.random.default_rng(0)
    even, hubs = (
        random_dag(kind, 300, 0.01, rng).sum(axis=1) for kind in ("erdos-renyi", "scale-free")
    )
    assert hubs.max() > 2 * even.max()


def test_an_ambiguous_graph_has_a_covered_edge():
    for seed in range(20):
        graph = cs.simulate(variables=3, ambiguous=True, rows=2, seed=seed).graph
        assert any({a, *graph.pred[a]} == set(graph.pred[b]) for a, b in graph.edges)


def test_a_knockout_silences_its_gene_and_spares_those_upstream():
    problem = cs.simulate("sergio", graph=[("a", "b"), ("b", "c")], rows=2000)
    rows = dict(list(problem.data.groupby("context")))
    assert problem.partitions == {
        "a": [[0, 2, 3], [1]],
        "b": [[0, 1, 3], [2]],
        "c": [[0, 1, 2], [3]],
    }
    assert (rows[2].b == 0).all() and (problem.data >= 0).all().all()
    assert stats.ks_2samp(rows[0].a, rows[2].a).pvalue > 0.001
    assert stats.ks_2samp(rows[0].c, rows[2].c).pvalue < 1e-9


def test_a_master_regulator_has_the_moments_of_its_equation():
    """Given P, the stationary mean is P/λ and so is the variance; P is uniform on (1, 3)."""
    none = np.zeros((1, 1), bool)
    levels = sergio.expression(none, none, 20_000, np.random.default_rng(0))
    assert levels.mean() == pytest.approx(2 / 0.8, rel=0.04)
    assert levels.var() == pytest.approx(2 / 0.8 + (1 / 3) / 0.8**2, rel=0.08)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "aditive"}, "Did you mean 'additive'"),
        ({"topology": "scalefree"}, "Did you mean 'scale-free'"),
        ({"intervention": "hardd"}, "Did you mean 'hard'"),
        ({"changed": 7}, "there are 6 variables"),
        ({"rows": 2.5}, "rows must be a whole number"),
        ({"contexts": 0}, "contexts must be"),
        ({"density": 2}, "from 0 to 1"),
        ({"density": 0, "ambiguous": True, "variables": 2}, "Change the density"),
        ({"graph": [("a", "b"), ("b", "a")]}, "cycle"),
        ({"graph": [("a", "context")]}, "Rename"),
        ({"graph": [("a", "b")], "variables": 3}, "no effect: 'variables'"),
        ({"model": "sergio", "changed": 1}, "no effect: 'changed'"),
        ({"model": "sergio", "contexts": 9}, "at most 7 contexts"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.simulate(**options)
