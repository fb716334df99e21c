"""The README's example runs, and finds what it says."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_python_example_finds_the_three_treatments(monkeypatch):
    monkeypatch.chdir(ROOT)
    [code] = re.findall(r"```python\n(.*?)```", Path("README.md").read_text("utf-8"), re.S)
    names = {}
    exec(code, names)
    changes = names["result"].changes[["variable", "context", "kind"]]
    assert changes.to_numpy().tolist() == [
        ["moisture", "mulched", "function"],
        ["temperature", "heated", "offset"],
        ["sunlight", "shaded", "offset"],
    ]
