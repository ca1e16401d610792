"""The one module that touches CFFI: it loads libecosim and moves values across."""

import ctypes
import itertools
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cffi
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ecosim._base import errors

_LIBRARY = "libecosim.so"
_BINDING = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"}


def _library_folder() -> Path:
    """Look in this package, then in an installed copy, which a checkout hides when it is the cwd."""
    if "ECOSIM_LIBRARY" in os.environ:
        return Path(os.environ["ECOSIM_LIBRARY"])
    for folder in (Path(__file__).parents[1], *(Path(entry, "ecosim") for entry in sys.path)):
        if (folder / _LIBRARY).is_file():
            return folder
    raise ImportError(f"{_LIBRARY} is not built: run `make library` or `pip install .` in the repository")


@contextmanager
def _brief_spinning() -> Iterator[None]:
    """By default libgomp spins for milliseconds at each barrier, which on a busy machine makes two threads
    far slower than one. It reads its settings when it is loaded."""
    ours = not {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys()
    if ours:
        os.environ["GOMP_SPINCOUNT"] = "8000"
    try:
        yield
    finally:
        if ours:
            del os.environ["GOMP_SPINCOUNT"]


def _places(library: str) -> Iterator[set[int]]:
    """The sets of cores that OpenMP binds its threads to."""
    runtime = ctypes.CDLL(library)
    for place in range(runtime.omp_get_num_places() if hasattr(runtime, "omp_get_num_places") else 0):
        cores = (ctypes.c_int * runtime.omp_get_place_num_procs(place))()
        runtime.omp_get_place_proc_ids(place, cores)
        yield set(cores)


@contextmanager
def _cores_kept(library: str) -> Iterator[None]:
    """Told to bind threads, OpenMP confines the thread that loads it to its first place, and every process
    that this thread starts inherits that. So set it free again; OpenMP's own threads stay bound."""
    cores = os.sched_getaffinity(0)
    yield
    if _BINDING & os.environ.keys() and (places := list(_places(library))):
        bound_before = cores == places[0]  # another library, such as NumPy's BLAS, loaded OpenMP first
        os.sched_setaffinity(0, cores.union(*places) if bound_before else cores)


def _load() -> tuple[cffi.FFI, Any]:
    folder = _library_folder()
    ffi = cffi.FFI()
    # A header builds on ecosim.h, and on those before it in the alphabet.
    headers = sorted(folder.glob("*.h"), key=lambda path: (path.name != "ecosim.h", path.name))
    ffi.cdef(re.sub(r"(?m)^#.*$", "", "".join(path.read_text(encoding="utf-8") for path in headers)))
    # Never unloaded: OpenMP's idle threads and the finalisers of views outlive this module.
    library = str(folder.resolve() / _LIBRARY)
    with _brief_spinning(), _cores_kept(library):
        return ffi, ffi.dlopen(library, os.RTLD_NOW | os.RTLD_NODELETE)


_ffi, lib = _load()
NULL = _ffi.NULL
_ERRORS: dict[int, type[errors.Error]] = {
    lib.ES_ERROR_VALUE: errors.ScenarioError,
    lib.ES_ERROR_MEMORY: errors.OutOfMemoryError,
    lib.ES_ERROR_LIMIT: errors.LimitError,
    lib.ES_ERROR_RENDER: errors.RenderError,
}


def check(status: int) -> None:
    """Raise the error that a C status stands for."""
    if status != lib.ES_OK:
        raise _ERRORS[status](text(lib.es_error_message()))


def text(characters: Any) -> str:
    """Copy a C string; NULL is the empty string."""
    return _ffi.string(characters).decode(errors="replace") if characters else ""  # type: ignore[union-attr]


def raw(value: Any) -> bytes:
    """The bytes of what a pointer points to."""
    return _ffi.buffer(value)[:]


def listed(getter: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    """What `getter(*arguments, index)` gives for 0, 1, 2 and so on, until it gives NULL."""
    return itertools.takewhile(bool, (getter(*arguments, index) for index in itertools.count()))


def named_rows(first: Any) -> Iterator[Any]:
    """Pointers to the structs of an array that ends with one whose `name` is NULL."""
    return itertools.takewhile(lambda row: row.name != NULL, (first + index for index in itertools.count()))


def new(ctype: str, value: Any = None) -> Any:
    """Allocate a zeroed C value such as "es_rasters *" or "float[]". It keeps no pointer's target alive."""
    return _ffi.new(ctype, value)


def field_names(name: str) -> list[str]:
    """The names of the members of a C struct."""
    return [field for field, _ in _ffi.typeof(name).fields or ()]


def struct(name: str, values: Mapping[str, Any]) -> Any:
    """Allocate a struct, taking every one of its fields from `values` by name."""
    return _ffi.new(f"{name} *", {field: values[field] for field in field_names(name)})


def fields(value: Any, **lengths: int) -> Any:
    """A struct of numbers as dicts and lists, with the named arrays, at any depth, cut to a length."""
    if not isinstance(value, _ffi.CData):
        return value
    ctype = _ffi.typeof(value)
    if ctype.kind == "array":
        return [fields(item, **lengths) for item in value]
    members = {name: getattr(value, name) for name, _ in ctype.fields or ()}
    return {
        name: fields(item[0 : lengths[name]] if name in lengths else item, **lengths)
        for name, item in members.items()
    }


def create(ctype: str, constructor: Callable[..., int], destructor: Any, *arguments: Any) -> Any:
    """Call `constructor(*arguments, &handle)`; the handle is destroyed when dropped or released."""
    handle = _ffi.new(f"{ctype} **")
    check(constructor(*arguments, handle))
    return _ffi.gc(handle[0], destructor)


def release(handle: Any) -> None:
    """Destroy a handle from `create` now."""
    _ffi.release(handle)


def pointer(array: NDArray[Any] | None, ctype: str = "void") -> Any:
    """Point at a C-contiguous array, or NULL for None. The caller keeps the array alive."""
    return NULL if array is None else _ffi.cast(f"{ctype} *", _ffi.from_buffer(array.data))


def view(data: Any, destructor: Any, dtype: DTypeLike, shape: tuple[int, ...]) -> NDArray[Any]:
    """Wrap C memory as an array that cannot be made writable; `destructor(data)` runs after its last use."""
    size = np.dtype(dtype).itemsize
    for length in shape:
        size *= length
    memory = memoryview(_ffi.buffer(_ffi.gc(data, destructor), size))
    return np.frombuffer(memory.toreadonly(), dtype).reshape(shape)
