"""The verbs behind scikit-learn's interface, with the attributes that pgmpy's estimators have."""

from dataclasses import asdict
from typing import Any, Self

import numpy as np

from causalshift.errors import InputError, unknown
from causalshift.options import Options
from causalshift.result.parts import labels
from causalshift.verbs import discover, orient

_DEFAULTS = {"graph": None, **asdict(Options())}


class CausalShift:
    """Takes the keywords of `discover`; with `graph`, it fits as `orient` does.

    After `fit`: `result_`, `causal_graph_` (networkx), `adjacency_matrix_` (a frame whose rows are
    causes), `feature_names_in_` and `n_features_in_`.
    """

    def __init__(self, **params: Any) -> None:
        self.set_params(**_DEFAULTS | params)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """No parameter is an estimator, so there is nothing deeper."""
        return {name: getattr(self, name) for name in _DEFAULTS}

    def set_params(self, **params: Any) -> Self:
        for name in params.keys() - _DEFAULTS.keys():
            raise unknown("parameter", name, _DEFAULTS)
        vars(self).update(params)
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        """`X` is any form of data; `y`, if given, holds each row's context."""
        keywords = self.get_params()
        graph = keywords.pop("graph")
        if y is not None:
            if keywords["context"] is not None:
                raise InputError("Both `context` and `y` give the contexts. Give only one.")
            keywords["context"] = y
        self.result_ = discover(X, **keywords) if graph is None else orient(X, graph, **keywords)
        self.causal_graph_ = self.result_.graph
        self.adjacency_matrix_ = self.result_.adjacency
        self.feature_names_in_ = np.asarray(labels(self.result_.variables))
        self.n_features_in_ = len(self.feature_names_in_)
        return self

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it is no dependency."""
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def __repr__(self) -> str:
        given = {k: v for k, v in self.get_params().items() if repr(v) != repr(_DEFAULTS[k])}
        return f"CausalShift({', '.join(f'{name}={value!r}' for name, value in given.items())})"
