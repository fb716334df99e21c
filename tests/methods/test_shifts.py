"""The methods that count shifts: MSS, Minimal Changes and, for its partitions, pooled PC."""

from dataclasses import replace

import numpy as np
import pytest
from positions import ask, table_of

from causalshift import MSS, InputError, MinimalChanges, PooledPC
from causalshift.graphs.dags import is_acyclic
from causalshift.methods.shifts import OUT_OF_TIME, partition
from causalshift.runtime.run import Run

pytestmark = pytest.mark.filterwarnings("error")
LINE = ~np.eye(2, dtype=bool)
ARROW = np.triu(LINE)
counting = pytest.mark.parametrize("method", [MSS(), MSS(soft=False), MinimalChanges()], ids=repr)
every = pytest.mark.parametrize("method", [MSS(), MinimalChanges(), PooledPC()], ids=repr)


def pair(seed, spreads, slopes, rows=200, shape=np.positive):
    """0 -> 1, with each context's spread of the cause and slope."""
    rng = np.random.default_rng(seed)
    causes = [rng.normal(0, spread, rows) for spread in spreads]
    effects = [s * shape(x) + rng.normal(size=rows) for x, s in zip(causes, slopes, strict=True)]
    return table_of(*np.stack([causes, effects], axis=2))


@counting
def test_changes_direct_a_linear_gaussian_edge(method):
    finding = method.fit(ask(pair(0, [1, 2.5, 1], [1, 1, 2], 400), LINE), Run())
    assert (finding.decided == ARROW).all()
    assert finding.rests_on == {(0, 1): "changes"}
    assert finding.direction[0, 1] > 0
    assert (finding.groups == finding.groups[:, :1]).tolist() == [[1, 0, 1], [1, 1, 0]]


@every
def test_chance_seldom_decides(method):
    findings = [method.fit(ask(pair(s, [1] * 4, [1] * 4, 60), LINE), Run()) for s in range(30)]
    assert not any(finding.decided.any() for finding in findings)
    assert sum(finding.groups.any() for finding in findings) <= 2


def test_the_scores_are_the_papers():
    question = ask(pair(1, [1, 2, 1], [1, 1, 2]), ARROW)
    soft, hard = (MSS(soft=soft).fit(question, Run()) for soft in (True, False))
    p_values = soft.p_values[:, *np.triu_indices(3, 1)]
    assert soft.score == pytest.approx((1 - p_values).sum())
    assert hard.score == (p_values <= 0.05 / 2).sum() == 4


def test_bends_keep_a_moved_cause_from_changing_a_curve():
    question = ask(pair(2, [1, 2], [1, 1], shape=np.square), ARROW)
    assert not MinimalChanges().fit(question, Run()).groups[1].any()
    assert MinimalChanges(bends=False).fit(question, Run()).groups[1].any()


@every
def test_a_known_target_is_its_own_group(method):
    targets = np.array([[0, 0, 1], [0, 0, 0]], bool)
    groups = method.fit(ask(pair(3, [1] * 3, [1] * 3), targets=targets), Run()).groups
    assert groups[0, 0] == groups[0, 1] != groups[0, 2]


def test_forbidden_parents_are_never_tested():
    table, effects = pair(4, [1, 2], [1, 1]), []

    def spy(x, y, z):
        effects.append(np.isin(z, table.values[:, 1]).any())
        return 0.0

    assert (MSS(spy).fit(ask(table, allowed=ARROW), Run()).dag == ARROW).all()
    assert effects and not any(effects)


def test_a_failed_test_is_reported_and_decides_nothing():
    def only_for_roots(x, y, z):
        return np.nan if z.size else float(x.std() < 2)

    finding = MSS(only_for_roots).fit(ask(pair(5, [1, 1], [1, 4]), LINE), Run())
    assert np.isnan(finding.p_values[1, 0, 1])
    assert not finding.decided.any()
    assert "could not be compared" in finding.notes[0]


@every
@pytest.mark.parametrize("given", [None, LINE])
def test_a_deadline_that_has_passed(method, given):
    finding = method.fit(ask(pair(6, [1, 3], [1, 1]), given), Run(deadline=0))
    assert set(finding.notes) == {OUT_OF_TIME}
    assert finding.dag.sum() == (given is not None)
    assert np.isfinite(finding.score) and not finding.decided.any()


@every
@pytest.mark.parametrize("shape", [(1, 40, 3), (4, 3, 3), (50, 12, 2), (2, 30, 50)])
def test_extreme_shapes(method, shape):
    values = np.random.default_rng(7).normal(size=shape)
    values[..., 1] += 3 * values[..., 0]
    finding = method.fit(ask(table_of(*values)), Run())
    assert is_acyclic(finding.dag) and np.isfinite(finding.score)
    assert finding.p_values.shape == (shape[2], shape[0], shape[0])
    assert finding.dag[0, 1] or finding.dag[1, 0] or shape[1] == 3


@every
def test_a_covariate_explains_an_edge_away(method):
    rng = np.random.default_rng(8)
    depth = rng.normal(size=(300, 1))
    table = table_of(*np.split(depth + rng.normal(size=(300, 2)), 2))
    assert method.fit(ask(table), Run()).dag.any()
    assert not method.fit(ask(replace(table, covariates=depth)), Run()).dag.any()


def test_few_neighbours_are_noted():
    rng = np.random.default_rng(9)
    leaves = rng.normal(size=(500, 4))
    question = ask(table_of(np.column_stack([leaves, leaves.sum(axis=1) + rng.normal(size=500)])))
    assert (
        "2 closest neighbours" in PooledPC("fisher-z", neighbours=2).fit(question, Run()).notes[0]
    )
    assert not PooledPC("fisher-z").fit(question, Run()).notes


def test_partitions_follow_the_majority_of_pairs():
    truth = np.array([0, 0, 0, 0, 1, 1, 2])
    p_values = np.where(truth[:, None] == truth, 0.5, 0.0)
    p_values[0, 1] = p_values[1, 0] = 0  # a false alarm
    p_values[3, 6] = p_values[6, 3] = 0.1  # and a miss
    found = partition(p_values, 0.01)
    assert ((found[:, None] == found) == (truth[:, None] == truth)).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: MSS(test="fisherz"), "Did you mean 'fisher-z'"),
        (lambda: PooledPC(test="linear-residuals"), "Unknown test"),
        (lambda: MSS(alpha=5), "between 0 and 1"),
        (lambda: MSS(soft="no"), "True or False"),
        (lambda: MinimalChanges(bends="no"), "True or False"),
        (lambda: PooledPC(neighbours=0), "whole number"),
    ],
)
def test_bad_options(make, message):
    with pytest.raises(InputError, match=message):
        make()
