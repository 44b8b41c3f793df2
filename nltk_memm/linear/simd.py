"""Two steps that Numba would not put in vector registers.

Its own loops for summing rows go through memory for each row, and end in scalar steps. With a few
dozen labels, that takes five times as long.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from ..kernels import Array, inline

_WIDE, _NARROW = 16, 4  # numbers summed at once. LLVM splits them over the registers that it has


@inline
def sum_rows(first: Array, weights: Array, starts: Array, total: Array) -> None:
    """total = first + the sum of weights[start : start + len(total)] over the `starts`

    The last block may overlap the one before it, so `total` must not be `first`.
    """
    size = len(total)
    if size >= _WIDE:
        for offset in range(0, size, _WIDE):
            _sum_wide(first, weights, starts, total, min(offset, size - _WIDE))
    elif size >= _NARROW:
        for offset in range(0, size, _NARROW):
            _sum_narrow(first, weights, starts, total, min(offset, size - _NARROW))
    else:
        for offset in range(size):
            _sum_one(first, weights, starts, total, offset)


def _block_sum(width: int) -> Any:
    """`sum_rows` for the `width` numbers from an offset. All floats have one type."""

    def in_python(first: Array, weights: Array, starts: Array, total: Array, offset: int) -> None:
        block = np.arange(offset, offset + width)
        total[block] = first[block] + weights.ravel()[np.add.outer(starts, block)].sum(axis=0)

    def in_llvm(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first, weights, starts, total = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:4], arguments)
        )
        vector = ir.VectorType(context.get_value_type(signature.args[3].dtype), width)

        def block(array: Any, start: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())

        offset = arguments[4]
        running = cgutils.alloca_once_value(builder, builder.load(block(first, offset), align=4))
        with cgutils.for_range(builder, starts.nitems) as loop:
            start = builder.add(builder.load(builder.gep(starts.data, [loop.index])), offset)
            row = builder.load(block(weights, start), align=4)
            builder.store(builder.fadd(builder.load(running), row), running)
        builder.store(builder.load(running), block(total, offset), align=4)

    def typed(context: Any, first: Any, weights: Any, starts: Any, total: Any, offset: Any) -> Any:
        assert first.dtype == weights.dtype == total.dtype
        assert starts.dtype == numba.intp
        return numba.void(first, weights, starts, total, numba.intp), in_llvm

    return in_python if numba.config.DISABLE_JIT else intrinsic(typed)


_sum_wide, _sum_narrow, _sum_one = map(_block_sum, (_WIDE, _NARROW, 1))


def _typed_maximum(context: Any, left: Any, right: Any) -> Any:
    """`maximum(left, right)`, of floats. A loop that keeps a running `max` stays scalar."""

    def in_llvm(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        function = builder.module.declare_intrinsic(
            "llvm.maxnum", [kind], ir.FunctionType(kind, [kind] * 2)
        )
        return builder.call(function, arguments, fastmath=("nnan", "nsz"))

    return left(left, left), in_llvm


maximum: Any = max if numba.config.DISABLE_JIT else intrinsic(_typed_maximum)
