"""Names for the array types that the computation passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Moments = NDArray[np.datetime64]
Mask = NDArray[np.bool_]
Numbers = NDArray[Any]  # class numbers or values, by task
Rows = Ints | Mask
