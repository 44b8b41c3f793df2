"""How functions become Numba kernels.

Kernels release the GIL, check no bounds and allocate nothing: callers validate indices and pass
buffers. Index arrays are unsigned, which spares the test for negative indices and lets loops
vectorise.
"""

import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "_nrt": False,  # no reference counts: their atomic updates cost more than the arithmetic
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "nnan"},  # not "ninf": NLTK's weights may be -inf
    "no_cfunc_wrapper": True,
}
_HERE = Path(__file__)
_KERNEL_FILES = [_HERE, *_HERE.parent.glob("linear/*.py"), *_HERE.parent.glob("sequence/*.py")]
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(_KERNEL_FILES))))


def kernel(function: Function) -> Function:
    """Compile `function` when it is first called, and keep the result on disk if possible."""
    # Numba's cache misses changes to a callee in another file, so its key covers them all.
    function.__qualname__ += f"_{_SOURCES:08x}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder
        compiled.enable_caching()
    return compiled


def inline(function: Function) -> Function:
    """Make `function` a part of the kernels that call it."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, flat_index)` starts an element on its way to the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to be read, and kept, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type] + [cgutils.int32_t] * 3)
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *hints])

    return numba.void(array, numba.intp), generate


class _CompileNotice(event.Listener):
    """Explains the pause of the first run, once, on a terminal."""

    pending = True

    def on_start(self, compilation: Any) -> None:
        if self.pending and compilation.data["dispatcher"].__module__.startswith(__package__):
            self.pending = False
            if sys.stderr and sys.stderr.isatty():
                print("nltk_memm: compiling kernels for first use...", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
