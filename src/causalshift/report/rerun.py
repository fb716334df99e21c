"""The Python call that repeats a run."""

from dataclasses import asdict
from pprint import pformat
from textwrap import indent
from typing import Any

from causalshift.errors import InputError
from causalshift.methods.named import resolve


def call(settings: dict[str, Any]) -> str:
    keywords = dict(settings)
    keywords.pop("version", None)
    verb, files = keywords.pop("verb", "discover"), keywords.pop("data", [])
    method = _method(keywords.pop("method"), keywords.pop("options", {}))
    arguments = [_source(files[0] if len(files) == 1 else files) if files else "data"]
    if "graph" in keywords:
        arguments.append(_source([tuple(edge) for edge in keywords.pop("graph")]))
    if "knowledge" in keywords:
        arguments.append(f"knowledge={_construct('Knowledge', keywords.pop('knowledge'))}")
    arguments += [f"method={method}", *_keywords(keywords)]
    lines = indent("".join(f"{argument},\n" for argument in arguments), "    ")
    return f"import causalshift as cs\n\nresult = cs.{verb}(\n{lines})"


def _method(name: str, options: dict[str, Any]) -> str:
    try:
        usual: Any = resolve(name)
    except InputError:
        return "method"  # the user's own object
    return repr(name) if asdict(usual) == options else _construct(type(usual).__name__, options)


def _construct(kind: str, options: dict[str, Any]) -> str:
    return f"cs.{kind}({', '.join(_keywords(options))})"


def _keywords(values: dict[str, Any]) -> list[str]:
    return [f"{name}={_source(value)}" for name, value in values.items()]


def _source(value: Any) -> str:
    return pformat(value, width=96, compact=True, sort_dicts=False)
