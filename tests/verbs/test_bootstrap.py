import time
from dataclasses import dataclass, field

import numpy as np
import pytest
from chain import chain

import causalshift as cs
from causalshift.methods.bootstrap import Resamples

DATA = chain()


@dataclass(frozen=True)
class Watched:
    """The default method, which shows each question to a spy."""

    spy: object
    name: str = field(default="watched")

    def fit(self, question, run):
        finding = cs.LINC().fit(question, run)
        self.spy(question)
        return finding


def test_shares_are_counted_over_resamples():
    edges = np.array([[0, 2], [1, 0]])
    resamples = Resamples(edges, np.array([[[0, 0, 1]], [[5, 5, 2]], [[0, 1, 1]], [[0, 0, 0]]]))
    assert (resamples.presence(0, 1), resamples.direction(0, 1)) == (0.75, 0.5)
    assert resamples.same_partition(np.array([[1, 1, 0]])).tolist() == [0.5]
    assert resamples.apart(0, 2, [0, 1]) == 5 / 8


def test_clear_findings_have_full_support_for_any_number_of_jobs():
    one, two = (cs.discover(DATA, "context", bootstrap=6, n_jobs=jobs) for jobs in (1, 2))
    assert one.to_json() == two.to_json()
    assert one.edges[["presence_support", "direction_support"]].to_numpy().min() == 1
    assert one.changes["support"].tolist() == [1]
    assert min(one.partition_support.values()) > 0.8
    plain = cs.discover(DATA, "context")
    assert one.edges[plain.edges.columns].equals(plain.edges)
    assert plain.partition_support is None


def test_resamples_differ_keep_to_their_contexts_and_repeat_no_row():
    tables = []
    method = Watched(lambda question: tables.append(question.table))
    cs.discover(chain(sizes=(3, 41, 100)), "context", method=method, bootstrap=2, n_jobs=1)
    whole, *halves = tables
    assert not np.array_equal(halves[0].values, halves[1].values)
    for half in halves:
        assert sorted(half.sizes) == [3, 21, 50]
        for context in range(3):
            rows, every = (set(map(tuple, t.values[t.rows(context)])) for t in (half, whole))
            assert len(rows) == half.sizes[context]
            assert rows <= every


def test_a_rare_value_never_leaves_a_column_constant():
    spreads = []
    data = DATA.assign(rare=np.arange(len(DATA)) == 5)
    method = Watched(lambda question: spreads.append(np.ptp(question.table.values, axis=0).min()))
    cs.discover(data, "context", method=method, bootstrap=6)
    assert min(spreads) > 0


@pytest.mark.parametrize(("limit", "finished"), [(3500, 2), (0, 0)])
def test_the_time_limit_stops_the_bootstrap_with_a_note(monkeypatch, limit, finished):
    fits = []
    for name, clock in {"time": time.time, "monotonic": time.monotonic}.items():
        monkeypatch.setattr(time, name, lambda clock=clock: clock() + 1000 * len(fits))
    result = cs.discover(
        DATA, "context", method=Watched(fits.append), bootstrap=50, time_limit=limit, n_jobs=1
    )
    assert any(f"after {finished} of 50 resamples" in note for note in result.notes)
    assert ("presence_support" in result.edges) == bool(finished)
