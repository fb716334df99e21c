import inspect
import json

import numpy as np
import pytest
from chain import EDGES, PARTITIONS, chain
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

import causalshift as cs

DATA = chain()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"bootstrp": 5}, "Did you mean 'bootstrap'"),
        ({"method": "lync"}, "Did you mean 'linc'"),
        ({"missing": "dorp"}, "Did you mean 'drop'"),
        ({"reference": "A"}, "Did you mean 'a'"),
        ({"bootstrap": True}, "number of resamples"),
        ({"bootstrap": -1}, "number of resamples"),
        ({"seed": 1.5}, "whole number"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"time_limit": float("nan")}, "seconds"),
        ({"progress": "yes"}, "callable"),
        ({"knowledge": [("X", "Y")]}, "Knowledge"),
    ],
)
def test_a_bad_keyword_is_named(keywords, message):
    with pytest.raises(cs.InputError, match=message):
        cs.discover(DATA, "context", **keywords)


def test_help_shows_the_keywords():
    assert list(inspect.signature(cs.orient).parameters)[:4] == [
        "data",
        "graph",
        "context",
        "method",
    ]
    assert "time_limit: seconds" in cs.explain.__doc__


def test_changes_are_stated_against_the_reference():
    def changed(**keywords):
        changes = cs.explain(DATA, EDGES, "context", **keywords).changes
        return sorted(changes["variable"] + changes["context"])

    assert changed() == ["Yc"]
    assert changed(reference="c") == ["Ya", "Yb"]


def test_progress_is_silent_unless_asked_for(capsys):
    calls = []
    cs.discover(DATA, "context")
    cs.discover(DATA, "context", bootstrap=2, progress=lambda *call: calls.append(call))
    assert capsys.readouterr() == ("", "")
    assert calls[-2:] == [("Resampling", 1, 2), ("Resampling", 2, 2)]
    cs.discover(DATA, "context", progress=True)
    shown = capsys.readouterr()
    assert (shown.out, " of " in shown.err) == ("", True)


def test_the_settings_repeat_the_run():
    data = DATA.assign(batch=np.tile(["p", "q"], 450), junk=DATA["X"] ** 2)
    first = cs.orient(
        data,
        [("X", "Y"), ("Y", "X"), ("Y", "Z")],
        "context",
        method=cs.LINC(partitions="exhaustive"),
        knowledge=cs.Knowledge(targets={"c": "Y"}),
        adjust="batch",
        exclude=["junk"],
        reference="b",
        bootstrap=2,
        seed=7,
    )
    settings = first.settings
    verb, options = getattr(cs, settings.pop("verb")), settings.pop("options")
    del settings["version"]
    again = verb(data, **settings | {"method": cs.LINC(**options)})
    assert again.to_json() == first.to_json()


def test_the_settings_hold_no_folder_and_no_labels(tmp_path):
    DATA.drop(columns="context").to_csv(path := tmp_path / "data.csv", index=False)
    result = cs.discover(path, DATA["context"].tolist(), n_jobs=2)
    assert tmp_path.name not in result.to_json()
    assert json.loads(result.to_json())["settings"]["data"] == ["data.csv"]
    assert not {"context", "client", "n_jobs"} & set(result.settings)


def test_the_estimator_works_with_scikit_learn():
    estimator = clone(cs.CausalShift(seed=3)).set_params(reference="a")
    assert repr(estimator) == "CausalShift(reference='a', seed=3)"
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), estimator)
    pipeline.fit(DATA[["Z", "X", "Y"]], DATA["context"])
    check_is_fitted(estimator)
    assert set(estimator.causal_graph_.edges) == EDGES
    assert estimator.result_.partitions == PARTITIONS
    assert estimator.adjacency_matrix_.loc["X"].to_dict() == {"Z": 0, "X": 0, "Y": 1}
    assert estimator.feature_names_in_.tolist() == ["Z", "X", "Y"]


def test_the_estimator_takes_a_graph_and_refuses_what_is_unclear():
    estimator = cs.CausalShift(graph=[("Z", "X")], context="context")
    assert list(estimator.fit(DATA).causal_graph_.edges) == [("Z", "X")]
    with pytest.raises(cs.InputError, match="only one"):
        estimator.fit(DATA, DATA["context"])
    with pytest.raises(cs.InputError, match="Did you mean 'seed'"):
        cs.CausalShift(sed=1)
