"""Says how an operator's result differs from its reference's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Relative and absolute alike: a few roundings of the type, or for float32 a sum in another order.
TOLERANCES = {
    "float16": 4e-3,
    "bfloat16": 3e-2,
    "float32": 1e-4,
    "complex64": 1e-4,
    "float64": 1e-9,
    "complex128": 1e-9,
}


def _poison_byte(dtype: np.dtype[Any]) -> int:
    """Makes a NaN that arithmetic does not produce, or an unlikely integer."""
    return 0xFF if dtype.name in TOLERANCES else 0xA5


def poison(array: NDArray[Any]) -> None:
    """Marks a dense output, so that an element which the kernel skips cannot pass by luck."""
    array.reshape(-1).view(np.uint8).fill(_poison_byte(array.dtype))


def difference(
    name: str, actual: NDArray[Any], expected: Any, rtol: float | None, atol: float | None
) -> str | None:
    """A sentence about the wrong elements, or None if there are none."""
    expected = np.asarray(expected)
    if actual.shape != expected.shape and not actual.size == expected.size == 1:
        return (
            f"{name} has shape {list(actual.shape)}, but the reference's is {list(expected.shape)}"
        )
    got, wanted = np.ascontiguousarray(actual).reshape(-1), expected.reshape(-1)
    with np.errstate(all="ignore"):
        if got.dtype.name in TOLERANCES:
            wanted = wanted.astype(got.dtype)  # What overflows the output's type is infinite there.
        suspects = np.flatnonzero(got != wanted)
        if got.dtype.name in TOLERANCES or rtol or atol:
            default = TOLERANCES.get(got.dtype.name, 0.0)
            wide = np.complex128 if got.dtype.kind == "c" else np.float64
            close = np.isclose(
                got[suspects].astype(wide),
                wanted[suspects].astype(wide),
                rtol=default if rtol is None else rtol,
                atol=default if atol is None else atol,
                equal_nan=True,
            )
            suspects = suspects[~close]
    if got.dtype == np.bool_:  # Poison reads as True.
        suspects = np.union1d(suspects, np.flatnonzero(got.view(np.uint8) == 0xA5))
    if suspects.size == 0:
        return None

    def place(position: int) -> str:
        return f"{name}{[int(i) for i in np.unravel_index(position, actual.shape)]}"

    first, last = int(suspects[0]), int(suspects[-1])
    untouched = (got[first : first + 1].view(np.uint8) == _poison_byte(got.dtype)).all()
    value = "was never written" if untouched else f"is {got[first]!s}"
    sentence = f"{place(first)} {value}, but should be {wanted[first]!s}"
    if suspects.size > 1:
        sentence += f"; {suspects.size} of {got.size} elements are wrong, the last at {place(last)}"
    return sentence
