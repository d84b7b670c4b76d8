"""What the worker needs from each tensor library. docs/extending.md walks through it."""

from __future__ import annotations

import abc
import cmath
import contextlib
import ctypes
import math
from typing import Any, ContextManager, Iterator, List, Tuple, Union

from .. import names
from ..parameters import Overload
from ..ways import shared_ways

# None for a contiguous tensor; "coo" or "csr" for a sparse one; else the storage's length, the
# strides and the offset, all in elements.
View = Union[None, str, List[Any]]

# A dense tensor's dtype, its shape, its elements' bytes in row-major order, and what owns those.
Stored = Tuple[str, List[int], Any, Any]
# Of a larger tensor the engine gets only a sample, as in ways/sampling.py.
MOST_STORED_ELEMENTS = 2**18

# The whole address space. Copying by slices of it takes a quarter of ctypes.memmove's time.
MEMORY = memoryview((ctypes.c_char * (1 << 56)).from_address(0)).cast("B")


class Adapter(abc.ABC):
    name = ""  # by which the engine asks for it
    way_files: tuple[str, ...] = shared_ways("common", "arrays")
    is_lazy = False  # so that a call may fail only when its result is read
    from_numpy = "array"  # how a script makes a tensor of the NumPy array `array`

    def package(self) -> str:
        return names.package_of(self.name)

    @abc.abstractmethod
    def facts(self) -> dict[str, Any]:
        """The fields of Library in src/ir/library.h."""

    @abc.abstractmethod
    def dtype(self, name: str) -> Any:
        """The library's own object for one of the engine's dtype names."""

    @abc.abstractmethod
    def tensor(self, dtype: str, shape: list[int], address: int, size: int, view: View) -> Any:
        """A tensor that owns a copy of these `size` bytes, since borrowed memory behaves apart."""

    @abc.abstractmethod
    def encode_own(self, value: Any) -> Any:
        """The JSON form of a tensor, a dtype or a constant of the library; else None."""

    def stored(self, value: Any) -> Stored | None:
        """A quick way to read a result. None leaves it to the way `describe_tensor`."""
        return None

    def memory_of(self, tensor: Any) -> tuple[Any, list[int], int]:
        """Of an example, a flat NumPy array or None. For a view, also its strides and offset."""
        import numpy  # recipes need it too

        array = numpy.asarray(tensor)
        return (None if array.dtype.kind in "OSU" else array.ravel()), [], 0

    def set_up_worker(self) -> None:  # noqa: B027
        """Change settings that a user's own process would not want changed."""

    def set_up_as_target(self) -> None:  # noqa: B027
        """Likewise, but last, and only where the library's own APIs are tested."""

    def survives_a_fork(self) -> bool:
        """False once some import has started threads that a forked child would wait for."""
        return True

    def lazy_imports(self) -> dict[str, list[str]]:
        """Modules that the library imports late, when "comparing" or when "compiling"."""
        return {}

    def set_up_compiler(self) -> None:  # noqa: B027
        """Prepare a worker that will compile many programs."""

    def set_up_scripts(self) -> None:  # noqa: B027
        """Prepare a worker that will run a user's script many times."""

    def passing_scripts(self) -> list[str]:
        """Ordinary uses of its compiler, which run the machinery that no single call does."""
        return []

    def has_compiled(self) -> bool:
        """Whether its compiler has run in this process."""
        return False

    def switched_compiler(self, stage: str, off: str, found: dict[str, Any]) -> ContextManager[Any]:
        """Whatever a script compiles ends at that stage, and goes without that part. `found` gets
        the "stages" up to its own, from the least on, and the "parts" that it has used."""
        return contextlib.nullcontext()

    def cause_of(self, error: BaseException) -> BaseException:
        """The error that its compiler has wrapped in this one, or else this one."""
        return error

    def forget_compiled(self) -> None:  # noqa: B027
        """Make the next compile run all its passes, whatever earlier runs have cached."""

    def patterns(self) -> list[dict[str, Any]]:
        """What its compiler rewrites, each as Pattern in src/exec/introspection.h."""
        return []

    def named_operators(self) -> dict[str, dict[str, Any]]:
        """The doc and the overloads of each operator that is no object of Python."""
        return {}

    def seed(self, seed: int) -> None:  # noqa: B027
        """Or every forked child would draw the same random numbers."""

    def switches(self) -> list[str]:
        """Statements that change how the library runs a script."""
        return []

    def function_of(self, api: str) -> str:
        """The function that a method or an in-place form stands for, or else the API itself."""
        return api

    def callee(self, api: str) -> str:
        """As Dialect::callees in src/ir/library.h, for an API that cannot be called as it is."""
        return ""

    def dry_run_of(self, function: Any) -> Any:
        """Raises what the function would, more cheaply. What it returns does not matter."""
        return function

    def variants(self, api: str) -> dict[str, Any]:
        """The fields of Variants in src/ir/api_description.h."""
        return {"in_place": api + "_"} if names.exists(api + "_") else {}

    def overloads(self, target: Any) -> list[Overload]:
        """Overloads from the library's own registry, where it knows more than Python does."""
        return []

    def is_operator(self, value: Any) -> bool:
        """Whether a user's module defined this object as an operator of the library."""
        return False

    def may_be_added(self, api: str) -> bool:
        """Whether this name, in the library's own package, may be that of such an operator."""
        return False

    def other_docs(self, target: Any) -> list[str]:
        """Those of the user's code that the library has wrapped in this object."""
        return []

    def native_objects(self) -> list[str]:
        """Shared objects to cover ("+GLOB") or not ("-GLOB"), wherever they were installed."""
        return []

    def doc_preamble(self) -> str:
        """The imports that the library's doc examples take for granted."""
        return str(self.facts()["dialect"]["import_line"])

    def samples(self, api: str) -> Iterator[Any]:
        """The library's own test inputs, each as [(args, kwargs)]; two pairs for a class."""
        return iter(())

    def to_device(self, tensor: Any, device: str) -> Any:
        raise ValueError(f"{self.facts()['name']} has no device but 'cpu'")

    def set_up_device(self, device: str) -> None:  # noqa: B027
        """Once in each process, before anything runs there."""

    def try_device(self, device: str) -> None:
        """Raises unless the device works."""
        number = ctypes.c_float(1)
        probe = self.tensor("float32", [1], ctypes.addressof(number), 4, None)
        self.wait_for_device(self.to_device(probe, device), device)

    def dialect_on(self, device: str) -> dict[str, str]:
        """The dialect of scripts that make their tensors on this device."""
        raise ValueError(f"--inputs-on does not work with {self.facts()['name']}")

    def wait_for_device(self, result: Any, device: str) -> None:
        """Also raise what has gone wrong there meanwhile."""
        self.wait_for(result)

    def wait_for(self, result: Any) -> None:  # noqa: B027
        """Finish work that the library defers, so that a failure is pinned on its own call."""

    def message_of(self, error: BaseException) -> str:
        """What the error says, without what the library wraps around every message."""
        return str(error)

    def refusals(self) -> dict[str, Any]:
        """What a built-in library has in its refusals.json."""
        return {}

    def settings(self) -> object:
        """Global state that a call is not supposed to change."""
        return None

    def encode(self, value: Any) -> Any:
        """A value in the JSON form of calls; {} where it has none."""
        if value is None or type(value) in (bool, int, str):
            return value
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else {"float": str(value)}
        if isinstance(value, complex):
            return {"complex": [value.real, value.imag]} if cmath.isfinite(value) else {}
        own = self.encode_own(value)
        if own is not None:
            return own
        if isinstance(value, (list, tuple, range)):
            return [self.encode(item) for item in value[:65]]  # one more than the engine takes
        return int(value) if hasattr(value, "__index__") else {}
