"""The step that hashes are made of."""

from typing import Any

import numpy as np

from ..kernels import inline

_MULTIPLIER = np.uint64(0x2545F4914F6CDD1D)  # that of Vigna's xorshift64*


@inline
def mix(hash_: Any, value: Any) -> Any:
    """Multiplying carries each bit's effect upwards, and the shift brings it back down.

    The product is unsigned, because Numba lets LLVM assume that a signed one never overflows.
    """
    product = np.uint64(np.int64(hash_ ^ value)) * _MULTIPLIER
    return np.int64(product ^ product >> np.uint64(32))
