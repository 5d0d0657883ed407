"""Int8 weights that stay accurate, and give the same integer sums on every CPU."""

import numpy as np
from numpy.typing import NDArray


def hadamard(size: int) -> NDArray[np.float32]:
    """A symmetric rotation that spreads one outlier evenly over ``size`` (a power of 2) values.

    Rotating both a layer's input and its weights leaves their product as it was.
    """
    matrix = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    rotation: NDArray[np.float32] = (matrix / np.sqrt(size)).astype(np.float32)
    return rotation


def quantise_columns(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Integers and a scale per column.

    Without VNNI, x86 adds two adjacent u8 * s8 products in 16 bits, which can saturate. The scale
    keeps each adjacent pair of weights within a sum of 128, and 255 * 128 fits.
    """
    peak = np.maximum(np.abs(weight).max(0), np.abs(weight[0::2] + weight[1::2]).max(0))
    scale = np.maximum(peak / 127, 1e-20).astype(np.float32)
    return np.rint(weight / scale).astype(np.int8), scale
