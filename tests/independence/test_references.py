"""Each test against an implementation that is not ours."""

import numpy as np
import pytest
from causallearn.utils.cit import CIT
from causallearn.utils.KCI.KCI import KCI_CInd, KCI_UInd
from positions import table_of
from scipy import stats
from sklearn.metrics.pairwise import rbf_kernel

from causalshift.independence.coefficients import Coefficients
from causalshift.independence.columns import indicators, normal_scores
from causalshift.independence.fisher_z import fisher_z
from causalshift.independence.kci_exact import exact_kci
from causalshift.independence.kernels import chi_square_mixture_tail, factor
from causalshift.independence.residuals import linear_residuals


@pytest.mark.parametrize("rows", [120, 220])
@pytest.mark.parametrize("given", [0, 1, 2])
@pytest.mark.parametrize("binary", [False, True])
def test_exact_kci_is_causal_learns(rows, given, binary):
    rng = np.random.default_rng([rows, given])
    z, y = rng.normal(size=(rows, given)), rng.normal(size=(rows, 1))
    y = (y > 0).astype(float) if binary else y
    x = np.sin(z).sum(axis=1, keepdims=True) + 0.15 * y + rng.normal(size=(rows, 1))
    theirs = KCI_CInd().compute_pvalue(x, y, z) if given else KCI_UInd().compute_pvalue(x, y)
    assert exact_kci(x, y, z) == pytest.approx(theirs[0], rel=5e-3)


@pytest.mark.parametrize("given", [[], [2], [2, 3]])
def test_fisher_z_is_causal_learns(given):
    data = np.random.default_rng(0).normal(size=(60, 4)) @ (np.eye(4) + 0.1)
    ours = fisher_z(data[:, :1], data[:, 1:2], data[:, given])
    assert ours == pytest.approx(CIT(data, "fisherz")(0, 1, given))


def test_fisher_z_on_several_contexts_is_an_analysis_of_variance():
    samples = np.random.default_rng(1).normal([[0], [0.2], [0.5]], size=(3, 30))
    x, context = samples.reshape(-1, 1), indicators(np.repeat([0, 1, 2], 30))
    assert fisher_z(x, context, x[:, :0]) == pytest.approx(stats.f_oneway(*samples).pvalue)


def test_residuals_are_compared_by_welchs_test():
    rng = np.random.default_rng(2)
    z, second = rng.normal(size=80), np.arange(80) >= 50
    x = z + rng.normal(size=80) * (1 + second)
    left = x - np.polyval(np.polyfit(z, x, 1), z)
    sides = left[second], left[~second]
    spreads = [abs(side - np.median(side)) for side in sides]
    least = min(stats.ttest_ind(*each, equal_var=False).pvalue for each in (sides, spreads))
    assert linear_residuals(x[:, None], 1.0 * second[:, None], z[:, None]) == pytest.approx(
        2 * least
    )


def test_coefficients_are_compared_as_separate_regressions_would_be():
    rng = np.random.default_rng(3)
    blocks = [rng.uniform(size=(rows, 2)) @ [[1, s], [0, s]] for rows, s in [(40, 1), (70, 1.3)]]
    fits = [stats.linregress(*block.T) for block in blocks]
    # A sample of n + 1 values has n degrees of freedom; a line through n + 2 points does too.
    slope = stats.ttest_ind_from_stats(
        *(fits[0].slope, fits[0].stderr * np.sqrt(39), 39),
        *(fits[1].slope, fits[1].stderr * np.sqrt(69), 69),
        equal_var=False,
    )
    noise = [
        np.var(block[:, 1] - fit.slope * block[:, 0], ddof=2)
        for block, fit in zip(blocks, fits, strict=True)
    ]
    ratio = stats.f(38, 68).cdf(noise[0] / noise[1])
    ours = Coefficients(table_of(*blocks), bends=False).shifts(1, (0,))[:, 0, 1]
    assert ours[1:] == pytest.approx([slope.pvalue, 2 * min(ratio, 1 - ratio)], rel=1e-4)


def test_the_factor_gives_the_kernel():
    points = np.random.default_rng(4).normal(size=(200, 2))
    low = factor(points, width=1.5, rank=100)
    assert low.shape[1] < 60
    assert low @ low.T == pytest.approx(rbf_kernel(points, gamma=0.5 / 1.5**2), abs=1e-4)


def test_the_tail_of_a_mixture_of_chi_squares():
    weights = 0.5 ** np.arange(8)
    draws = np.random.default_rng(5).chisquare(1, (200_000, 8)) @ weights
    for level in (0.05, 0.002):
        tail = chi_square_mixture_tail(np.quantile(draws, 1 - level), np.diag(weights))
        assert tail == pytest.approx(level, rel=0.2)


def test_normal_scores_keep_ties():
    values = np.random.default_rng(6).poisson(2, (50, 2)).astype(float)
    expected = stats.zscore(stats.norm.ppf((stats.rankdata(values, axis=0) - 0.5) / 50), ddof=1)
    assert normal_scores(values) == pytest.approx(expected)
