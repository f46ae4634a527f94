"""The array type used in annotations."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
# Positions in a pool. A slice is read without copying.
Rows = Array | slice
