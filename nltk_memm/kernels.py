"""How functions become Numba kernels.

Kernels release the GIL, check no bounds and allocate nothing: callers validate indices and pass
buffers. Index arrays are unsigned, which spares the test for negative indices and lets loops
vectorise.
"""

import gc
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from .progress import is_watched

Array = NDArray[Any]

_OPTIONS = {
    "_nrt": False,  # no reference counts: their atomic updates cost more than the arithmetic
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "nnan"},  # not "ninf": NLTK's weights may be -inf
    "no_cfunc_wrapper": True,
}
# The short cuts below rest on Numba's internals. A later Numba takes its own, slower, way.
_TAKES_SHORT_CUTS = numba.version_info.short <= (0, 68)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` when it is first called, and keep the result on disk if possible."""
    if numba.config.DISABLE_JIT:  # as compiled code does, let hashes overflow in silence
        return cast(Function, np.errstate(all="ignore")(function))
    # Numba's cache misses changes to a callee in another file, so its key covers them all.
    function.__qualname__ += f"_{_checksum_of_kernels():08x}"
    compiled = numba.njit(nogil=True, **_options_for(_KernelCompiler))(function)
    with suppress(RuntimeError):  # no writable cache folder
        compiled._cache = _ForgivingCache(function)
    return compiled


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Make `function` a part of the kernels that call it."""
    return register_jitable(forceinline=True, **_options_for(_InlineCompiler))(function)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that keeps most objects it makes: each search for cycles would visit all of NLTK."""
    was_collecting = gc.isenabled()
    if was_collecting:  # else another thread's pause may have just ended, and ours never would
        gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def _options_for(compiler: type[Compiler]) -> dict[str, Any]:
    return _OPTIONS | {"pipeline_class": compiler if _TAKES_SHORT_CUTS else Compiler}


@intrinsic
def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, flat_index)` starts an element on its way to the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to be read, and kept, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type] + [cgutils.int32_t] * 3)
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *hints])

    return numba.void(array, numba.intp), generate


def _skip_prefetch(array: Array, index: Any) -> None:
    pass


prefetch = _skip_prefetch if numba.config.DISABLE_JIT else _prefetch


class _InlineLibrary(JITCodeLibrary):
    """LLVM code that is only linked into kernels, which optimise it and make its machine code.

    Each function is still simplified first: `_exp` vectorises only once its loop is unrolled.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        with collector_paused():
            return super().compile_extra(function)


class _InlineCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _InlineLibrary(self.state.targetctx.codegen(), function.__name__)
        # Numba files compiled code under a built-in function, which here is never called.
        placeholder = object().__sizeof__
        self.state.targetctx = self.state.targetctx.subtarget(get_executable=lambda *_: placeholder)
        return super().compile_extra(function)


class _ForgivingCache(FunctionCache):
    """Numba's cache, except that a damaged file or a full disk costs only a compilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            if _TAKES_SHORT_CUTS:  # machine code needs the runtime, but not the compiler's imports
                rtsys.initialize(context)
                compiled = self._load_overload(signature, context)
            else:
                compiled = super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            compiled = None
            self._forget()
        if compiled is None:
            _explain_pause()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            self._forget()  # or the index could name a file that holds older code

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


@cache
def _checksum_of_kernels() -> int:
    """Of this file, and of every file in the package that defines kernels."""
    here = Path(__file__)
    sources = [path.read_bytes() for path in sorted(here.parent.rglob("*.py"))]
    with_kernels = filter(re.compile(rb"@kernel|@inline").search, sources)  # this one matches too
    return zlib.crc32(b"".join(with_kernels))


@cache  # so that it is said once
def _explain_pause() -> None:
    if is_watched():
        print("nltk_memm: compiling kernels for first use...", file=sys.stderr)
