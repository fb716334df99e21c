"""With a perfect test, the searches must give what the theory says."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from causallearn.search.ConstraintBased.PC import pc
from positions import ask, table_of

from causalshift import MSS, InputError, PooledPC
from causalshift.graphs.dags import cpdag, edges, extension, is_acyclic, propagate
from causalshift.independence.oracle import Oracle
from causalshift.methods.pooled_pc import starting_class
from causalshift.runtime.run import Run

SIZE, CONTEXTS = 6, 3
NOISE = table_of(*np.random.default_rng(0).normal(size=(CONTEXTS, 10, SIZE)))
seeds = pytest.mark.parametrize("seed", range(15))


def truth(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(SIZE)
    dag = np.triu(rng.random((SIZE, SIZE)) < 0.45, 1)[np.ix_(order, order)]
    groups = (rng.random((SIZE, CONTEXTS)) < 0.2) * np.arange(1, CONTEXTS + 1)
    parts = {
        v: [np.flatnonzero(own == g).tolist() for g in set(own)] for v, own in enumerate(groups)
    }
    return dag, groups, Oracle(nx.DiGraph(dag), parts)


def members(dag):
    whole = cpdag(dag)
    lines = edges(np.triu(whole & whole.T))
    for flips in product([1, -1], repeat=len(lines)):
        member = whole.copy()
        for line, flip in zip(lines, flips, strict=True):
            member[line[::flip]] = False
        if is_acyclic(member) and (cpdag(member) == whole).all():
            yield member


def shifts_by_definition(member, dag, groups):
    count = 0
    for a, b in combinations(range(CONTEXTS), 2):
        graph = nx.DiGraph(dag)
        graph.add_node("E")
        graph.add_edges_from(("E", v) for v in range(SIZE) if groups[v, a] != groups[v, b])
        for v in range(SIZE):
            count += not nx.is_d_separator(graph, v, "E", set(np.flatnonzero(member[:, v])))
    return count


def answer(finding):
    return finding.dag | (finding.dag & ~finding.decided).T


@seeds
def test_mss_gives_the_set_of_minimisers(seed):
    dag, groups, oracle = truth(seed)
    scored = [(shifts_by_definition(member, dag, groups), member) for member in members(dag)]
    least = min(score for score, _ in scored)
    union = np.any([member for score, member in scored if score == least], axis=0)
    for soft, given in [(True, None), (False, cpdag(dag))]:
        finding = MSS(oracle, soft).fit(ask(NOISE, given), Run())
        assert finding.score == least
        assert (answer(finding) == union).all()
        same = finding.groups[:, :, None] == finding.groups[:, None]
        assert (same == (groups[:, :, None] == groups[:, None])).all()


@seeds
def test_pooled_pc_gives_the_class_of_the_graph_with_a_context_node(seed):
    dag, groups, oracle = truth(seed)
    augmented = np.pad(dag, (0, 1))
    augmented[-1, :-1] = groups.any(axis=1)
    expected = cpdag(augmented)
    expected[:, -1] = False
    for given in (None, cpdag(dag)):
        finding = PooledPC(oracle).fit(ask(NOISE, given), Run())
        assert (answer(finding) == propagate(expected)[:-1, :-1]).all()


@seeds
def test_true_knowledge_does_no_harm(seed):
    dag, _, oracle = truth(seed)
    rng = np.random.default_rng(seed)
    allowed = (dag | (rng.random(dag.shape) < 0.4)) & ~np.eye(SIZE, dtype=bool)
    required = dag & (rng.random(dag.shape) < 0.3)
    found = answer(PooledPC(oracle).fit(ask(NOISE, allowed=allowed, required=required), Run()))
    assert (found | found.T == dag | dag.T).all()
    assert (found >= dag).all()
    assert (found <= answer(PooledPC(oracle).fit(ask(NOISE), Run()))).all()


@seeds
def test_contradictory_tests_and_knowledge_still_give_a_lawful_graph(seed):
    rng = np.random.default_rng(seed)
    allowed = (rng.random((SIZE, SIZE)) < 0.7) & ~np.eye(SIZE, dtype=bool)
    required = np.triu(allowed & (rng.random(allowed.shape) < 0.1))

    def erratic(x, y, z):
        return rng.choice([0, 1e-3, 0.5, np.nan], p=[0.65, 0.15, 0.15, 0.05])

    for method in (PooledPC(erratic), MSS(erratic)):
        dag = method.fit(ask(NOISE, allowed=allowed, required=required), Run()).dag
        assert is_acyclic(dag)
        assert (required <= dag).all() and (dag <= allowed).all()


def linear_rows(seed, rows):
    rng = np.random.default_rng(seed)
    weights = truth(seed)[0] * rng.uniform(0.3, 1, (SIZE, SIZE))
    return rng.normal(size=(rows, SIZE)) @ np.linalg.inv(np.eye(SIZE) - weights)


@seeds
def test_pc_does_not_depend_on_the_order_of_columns(seed):
    rows, order = linear_rows(seed, 150), np.random.default_rng(seed).permutation(SIZE)
    first, second = (
        answer(PooledPC("fisher-z").fit(ask(table_of(*np.split(each, 2))), Run()))
        for each in (rows, rows[:, order])
    )
    assert (first[np.ix_(order, order)] == second).all()


@pytest.mark.parametrize("seed", range(4))
def test_the_skeleton_is_causal_learns(seed):
    rows = linear_rows(seed, 3000)
    dag = PooledPC("fisher-z").fit(ask(table_of(rows)), Run()).dag
    assert (dag | dag.T == (pc(rows, PooledPC.alpha, show_progress=False).G.graph != 0)).all()


def test_the_pooled_class_of_a_collider_with_a_tail():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 600))
    c = c + a + b**2
    question = ask(table_of(*np.split(np.column_stack([a, b, c, d + np.abs(c)]), 2)))
    found = starting_class(question, Run())[0]
    assert edges(found) == [(0, 2), (1, 2), (2, 3)]
    assert extension(found) is not None


@pytest.mark.parametrize(
    ("graph", "partitions", "message"),
    [
        ([(0, 1), (1, 0)], {}, "cycle"),
        ([(0, "nowhere")], {}, "Unknown variable 'nowhere'"),
        ([(0, 1)], {0: [[0], [1]]}, "lacks context 2"),
    ],
)
def test_a_faulty_oracle_is_named(graph, partitions, message):
    with pytest.raises(InputError, match=message):
        MSS(Oracle(graph, partitions)).fit(ask(NOISE), Run())
