"""Equivalence classes and extensions, against brute force and causal-learn."""

import networkx as nx
import numpy as np
import pytest
from all_dags import all_dags, among, extensions, pattern, random_dag, with_knowledge
from causallearn.graph.Dag import Dag
from causallearn.graph.GraphNode import GraphNode
from causallearn.utils.DAG2CPDAG import dag2cpdag

from causalshift.graphs.dags import (
    causal_order,
    components,
    cpdag,
    extension,
    is_acyclic,
    propagate,
)


def test_every_class_on_four_nodes():
    dags = all_dags(4)
    assert len(dags) == 543  # OEIS A003024
    assert len({cpdag(dag).tobytes() for dag in dags}) == 185  # OEIS A007984
    for dag in dags:
        assert np.array_equal(cpdag(dag), np.any(extensions(pattern(dag)), axis=0))


@pytest.mark.parametrize("seed", range(10))
def test_classes_agree_with_causal_learn(seed):
    dag = random_dag(np.random.default_rng(seed), 12, 0.15 + 0.04 * seed)
    nodes = [GraphNode(str(node)) for node in range(len(dag))]
    theirs = Dag(nodes)
    for cause, effect in np.argwhere(dag):
        theirs.add_directed_edge(nodes[cause], nodes[effect])
    assert np.array_equal(cpdag(dag), dag2cpdag(theirs).graph == -1)  # -1 marks a tail


def test_knowledge_directs_exactly_the_edges_on_which_extensions_agree():
    rng = np.random.default_rng(0)
    for _ in range(300):
        pdag = with_knowledge(rng, random_dag(rng, 5, 0.75), 0.3)
        assert np.array_equal(propagate(pdag), np.any(extensions(pdag), axis=0))


def test_meeks_fourth_rule():
    pdag = ~np.eye(4, dtype=bool)
    pdag[1, 3] = pdag[3, 1] = pdag[2, 1] = pdag[3, 2] = False  # 1 → 2 → 3, and 0 beside them all
    assert np.argwhere(pdag & ~propagate(pdag)).tolist() == [[3, 0]]


def test_an_extension_is_found_exactly_when_there_is_one():
    rng, outcomes = np.random.default_rng(1), set()
    for _ in range(300):
        pdag = (rng.random((5, 5)) < 0.55) & ~np.eye(5, dtype=bool)
        found, possible = extension(pdag, rng.permutation(5).tolist()), extensions(pdag)
        assert among(found, possible) if possible else found is None
        outcomes.add(found is None)
    assert outcomes == {True, False}


def test_an_extension_follows_the_order_given():
    rng = np.random.default_rng(2)
    for _ in range(30):
        dag = random_dag(rng, 8, 0.4)
        assert np.array_equal(extension(cpdag(dag), causal_order(dag)), dag)


def test_orders_cycles_and_components_agree_with_networkx():
    rng = np.random.default_rng(3)
    for _ in range(100):
        graph = rng.random((7, 7)) < 0.13
        theirs = nx.DiGraph(graph)
        assert is_acyclic(graph) == nx.is_directed_acyclic_graph(theirs)
        assert not np.tril(graph[np.ix_(causal_order(graph), causal_order(graph))]).any()
        parts = sorted(map(sorted, nx.weakly_connected_components(theirs)))
        assert components(graph | graph.T) == parts
