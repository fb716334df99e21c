"""Level, power and awkward data, for every test of invariance."""

import numpy as np
import pytest
from positions import table_of

from causalshift.errors import InputError
from causalshift.independence.coefficients import Coefficients
from causalshift.independence.columns import without_outliers
from causalshift.independence.named import OF_INVARIANCE, build

pytestmark = pytest.mark.filterwarnings("error")
every_test = pytest.mark.parametrize("test", [*OF_INVARIANCE, "mc"])


def p_value(test, table, parents=(0,)):
    """Of column 1's mechanism being the same in the first two contexts."""
    if test == "mc":
        built = Coefficients(without_outliers(table)[0], bends=True)
    else:
        built = build(test, table, seed=0, pooled=False)[0]
    aspects = built.shifts(1, parents)[:, 0, 1]
    return np.minimum(len(aspects) * aspects.min(), 1)


def block(rng, rows=80, moved=0.0, offset=0.0, shape=np.positive):
    cause = rng.normal(moved, 1, rows)
    return np.column_stack([cause, shape(cause) + offset + rng.normal(0, 0.7, rows)])


@every_test
def test_level_and_power(test):
    rng = np.random.default_rng(0)
    shape = np.positive if test in ("fisher-z", "linear-residuals") else np.square

    def alarms(offset, repeats):
        tables = (
            table_of(block(rng, shape=shape), block(rng, moved=0.5, offset=offset, shape=shape))
            for _ in range(repeats)
        )
        return np.mean([p_value(test, table) <= 0.05 for table in tables])

    assert alarms(0, 150) <= 0.11
    assert alarms(0.8, 20) >= 0.9


def test_low_rank_kci_follows_the_exact_one():
    rng = np.random.default_rng(1)
    tables = [table_of(block(rng, 120), block(rng, 120, 0.3, o)) for o in np.linspace(0, 0.6, 20)]
    logs = np.log([[p_value(test, table) for table in tables] for test in ("kci", "kci-exact")])
    assert np.corrcoef(logs)[0, 1] > 0.95


@pytest.mark.parametrize("test", ["kci", "kci-exact", "kcd", "mc"])
def test_a_slope_that_flips_is_seen_though_both_margins_stay(test):
    rng = np.random.default_rng(2)
    assert p_value(test, table_of(block(rng), block(rng, shape=np.negative))) < 1e-4


@every_test
def test_units_do_not_matter(test):
    rng = np.random.default_rng(3)
    blocks = np.array([block(rng), block(rng, offset=0.2)])
    rescaled = table_of(*(blocks * [1e6, 1e-6] + [1e8, 0]))
    assert p_value(test, rescaled) == pytest.approx(p_value(test, table_of(*blocks)), rel=1e-4)


@every_test
@pytest.mark.parametrize("column", [0, 1])
def test_an_outlier_neither_makes_nor_hides_a_shift(test, column):
    rng = np.random.default_rng(4)
    first = block(rng)
    first[3, column] = 1e12
    assert p_value(test, table_of(first, block(rng))) > 0.01
    assert p_value(test, table_of(first, block(rng, offset=1.5))) < 1e-4


def test_a_context_far_away_and_rare_counts_are_no_outliers():
    rng = np.random.default_rng(5)
    near = block(rng, 1000)
    near[:, 0] = np.arange(1000) < 3
    table = table_of(near, block(rng, 6, offset=1e9))
    assert without_outliers(table) == (table, ())


@every_test
def test_covariates_are_conditioned_on(test):
    rng = np.random.default_rng(6)
    depth = rng.normal(np.repeat([0, 1], 150))
    blocks = block(rng, 150, offset=2 * depth[:150]), block(rng, 150, offset=2 * depth[150:])
    assert p_value(test, table_of(*blocks)) < 1e-6
    assert p_value(test, table_of(*blocks, covariates=depth[:, None])) > 1e-3


@every_test
def test_constants(test):
    rng = np.random.default_rng(7)
    zero, other, free = block(rng) * [1, 0], block(rng) * [1, 0], block(rng)
    assert p_value(test, table_of(zero, other, free), ()) == pytest.approx(1)
    assert p_value(test, table_of(zero, other + np.array([0, 1]), free), ()) < 1e-6


@pytest.mark.parametrize("test", ["kci", "kcd", "mc"])
def test_a_parent_that_is_knocked_out_is_no_shift_of_its_child(test):
    rng = np.random.default_rng(8)
    held = np.column_stack([np.zeros(300), rng.normal(0, 0.7, 300)])
    assert p_value(test, table_of(block(rng, 300), held)) > 0.01


def test_what_cannot_be_tested_is_nan():
    rng = np.random.default_rng(9)
    assert np.isnan(p_value("kci", table_of(block(rng), block(rng, moved=50))))
    few = table_of(rng.normal(size=(3, 6)), rng.normal(size=(3, 6)))
    for test in ("fisher-z", "linear-residuals", "additive-residuals", "mc"):
        assert np.isnan(p_value(test, few, (0, 2, 3, 4)))


def test_exact_kci_is_refused_before_it_allocates():
    table = table_of(*np.random.default_rng(10).normal(size=(2, 200_000, 2)))
    with pytest.raises(InputError, match=r'400,000 rows needs about 6,400\.0 GB.*test="kci"'):
        build("kci-exact", table, 0, pooled=False)


@pytest.mark.parametrize("answer", [1.5, None, (0.3, 2.0)])
def test_the_users_function_must_return_a_p_value(answer):
    rng = np.random.default_rng(11)
    with pytest.raises(InputError, match="must return one p-value"):
        p_value(lambda x, y, z: answer, table_of(block(rng), block(rng)))
