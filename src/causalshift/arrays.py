"""Names for the array types. In every matrix of edges, `matrix[cause, effect]`."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

Parents = tuple[int, ...]  # ascending
Family = tuple[int, Parents]  # a child and its parents
