"""Names that other tools have mangled, and strategies for names of every type."""

from hypothesis import settings
from hypothesis import strategies as st

from causalshift.graphs.names import as_text

ODD = ["p44/42", "a b", "x:y", "µg", '"q"', "1", "<b>", "=1+1", "$x$"]
WORSE = [
    "NA",
    "01",
    "'=x",
    "a,b",
    "back\\",
    "\\N",
    "&amp;",
    "[red]x",
    "node",
    "end",
    " pad",
    "a\nb",
]

seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None)

texts = st.sampled_from(ODD + WORSE) | st.text(
    st.characters(exclude_categories=["Cs", "Cc", "Cn"]), min_size=1, max_size=5
)
moments = st.datetimes().map(lambda moment: moment.replace(fold=0))
scalars = texts | st.integers() | st.floats(allow_nan=False) | st.dates() | moments
labels = scalars | st.tuples(scalars, scalars)


def distinct(names, least=2, most=5):
    return st.lists(names, min_size=least, max_size=most, unique_by=(as_text, lambda name: name))
