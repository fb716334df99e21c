"""Edges that fit well and are false all the same."""

import numpy as np
import pandas as pd
import pytest

import causalshift as cs


def edges(**columns):
    return set(cs.discover(pd.DataFrame(columns), context="context").graph.edges)


@pytest.fixture(params=range(2))
def rng(request):
    return np.random.default_rng(request.param)


def test_a_shared_hidden_cause_is_no_edge_where_each_was_moved_alone(rng):
    context = np.repeat(np.arange(5), 400)
    hidden, first, second = rng.normal(size=(3, len(context)))
    a = hidden + 0.4 * first + 2.5 * (context == 1)
    b = hidden + 0.4 * second + 2.5 * (context == 2)
    assert edges(a=a, b=b, context=context) == set()


def test_a_cause_whose_move_reaches_its_effect_stays(rng):
    context = np.repeat(np.arange(5), 400)
    a = rng.normal(size=len(context)) + 2.5 * (context == 1)
    b = a + rng.normal(0, 0.6, len(context)) + 2.5 * (context == 2)
    assert edges(a=a, b=b, context=context) == {("a", "b")}


def test_a_gauge_does_not_replace_the_setting_that_it_copies(rng):
    context = np.repeat(np.arange(3), 1000)
    setting = rng.uniform(-1, 1, len(context)) + 0.5 * (context == 1)
    actual = setting + rng.normal(0, 0.02, len(context))
    gauge = actual + rng.normal(0, 0.002, len(context))
    light = np.sin(2 * actual) + rng.normal(0, 0.2, len(context)) + (context == 2)
    found = edges(setting=setting, gauge=gauge, light=light, context=context)
    assert found == {("setting", "gauge"), ("setting", "light")}


def test_a_sibling_does_not_stand_in_for_a_parent_measured_with_error(rng):
    context = np.repeat(np.arange(3), 1000)
    true, error, first, second = rng.normal(size=(4, len(context)))
    true += context == 1
    a = 2 * np.tanh(true) + 0.5 * first + (context == 2)
    b = true**2 / 3 + true + 0.5 * second
    assert edges(x=true + 0.2 * error, a=a, b=b, context=context) == {("x", "a"), ("x", "b")}


def test_a_required_edge_is_weighed_in_the_same_bits_under_batch_effects(rng):
    context = np.repeat(np.arange(8), 400)
    x, y, idle = rng.normal(size=(3, len(context))) + rng.normal(0, 0.35, (3, 8))[:, context]
    table = pd.DataFrame({"x": x, "y": y + x**2, "idle": idle, "context": context})
    result = cs.discover(table, "context", knowledge={"required": [("idle", "y")]})
    assert -50 < result.graph.edges["idle", "y"]["presence"] < 0
