"""The canonical order, and resampling."""

import numpy as np
import pandas as pd
import pytest
from chain import chain

from causalshift.data.order import sort_rows
from causalshift.data.prepare import prepare


def test_sorting_agrees_with_lexsort():
    rng = np.random.default_rng(0)
    keys, codes = rng.integers(0, 4, (4, 500)).astype(float), rng.integers(0, 3, 500)
    rows, same = (np.concatenate(each) for each in zip(*sort_rows(keys, codes), strict=True))
    cells = np.column_stack([codes, *keys])
    assert np.array_equal(cells[rows], cells[np.lexsort(cells.T[::-1])])
    assert np.array_equal(same[1:], (cells[rows][1:] == cells[rows][:-1]).all(axis=1))


@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_order_names_and_units_do_not_matter(decimals):
    frame = chain().round(decimals).assign(batch=np.resize(list("pqrst"), 900))
    other = frame.sample(frac=1, random_state=1).iloc[:, ::-1]
    other = other.assign(X=other.X * 1e6, context=other.context.map({"a": 9, "b": 5, "c": 1}))
    first, second = (prepare(each, context="context", adjust="batch") for each in (frame, other))
    assert np.array_equal(first.values * [1e6, 1, 1], second.values)
    assert np.array_equal(first.covariates, second.covariates)
    assert [{"a": 9, "b": 5, "c": 1}[label] for label in first.contexts] == list(second.contexts)


def test_the_seed_shuffles_rows_within_contexts():
    first, second = (prepare(chain(), context="context", seed=seed) for seed in (0, 1))
    a, b = first.values[first.rows(0), 0], second.values[second.rows(0), 0]
    assert sorted(a) == sorted(b) and (a != b).mean() > 0.9
    assert abs(np.corrcoef(a, np.arange(len(a)))[0, 1]) < 0.2


def test_the_users_frame_is_neither_altered_nor_shared():
    frame = chain().assign(t=np.arange(900), W=np.arange(900.0) ** 2)
    before = frame.copy()
    table = prepare(frame, context="context", time="t")
    table.values[:] = 0
    pd.testing.assert_frame_equal(frame, before)
