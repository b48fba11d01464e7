"""Compiling with numba: functions that Python calls, and the kernels that those are built from."""

import sys
from collections.abc import Callable
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any
from zlib import crc32

from numba import njit
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkedLibrary(JITCodeLibrary):
    """Code that runs only as a copy within its callers.

    numba would also make machine code of it, and so of the innermost kernel once for every level above that.
    """

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps the copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _KernelCompiler(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _LinkedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


# Only compiled code calls a kernel and it allocates nothing, so it needs neither a wrapper nor reference counts.
kernel = njit(
    fastmath=True,
    error_model="numpy",
    _nrt=False,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
    pipeline_class=_KernelCompiler,
)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's `njit` with these `options`. It releases the GIL, and caches the machine code if it finds a folder.

    numba's cache watches only the function's own file. But it names its files after the function, so a digest in that
    name makes it notice a change to the kernels in other files too.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{_source_digest(sys.modules[function.__module__]):08x}"
        try:
            return njit(nogil=True, cache=True, **options)(function)
        except RuntimeError:  # "no locator available": both the install and the home folder are read-only
            return njit(nogil=True, **options)(function)

    return decorate


def _source_digest(root: ModuleType) -> int:
    """A checksum of all in its package that the compiled code of `root` can use.

    That is its file and the numbers that it imports, and in turn those of every module that it imports whole, or from
    which it imports a kernel, an intrinsic or a named tuple.
    """
    package = root.__name__.partition(".")[0]
    modules, digest = [root], crc32(Path(__file__).read_bytes())
    for module in modules:  # which grows
        digest = crc32(Path(str(module.__file__)).read_bytes(), digest)
        for value in list(vars(module).values()):
            if isinstance(value, Number):
                digest = crc32(repr(value).encode(), digest)
            elif (home := _home(value)) and home.__name__.partition(".")[0] == package and home not in modules:
                modules.append(home)
    return digest


def _home(value: object) -> ModuleType | None:
    """The module that defines `value`, if compiled code can use it."""
    if isinstance(value, ModuleType):
        return value
    is_named_tuple = isinstance(value, type) and issubclass(value, tuple)
    is_kernel = type(value).__module__.startswith("numba.")
    return sys.modules.get(value.__module__) if is_named_tuple or is_kernel else None
