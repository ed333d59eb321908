"""The C library. Every call of it releases the GIL."""

import os
from typing import Any

from ._declarations import ffi as _ffi

ffi: Any = _ffi
lib: Any = ffi.dlopen(os.path.join(os.path.dirname(__file__), "libweir-python.so"))


def text(pointer: Any) -> str:
    """A C string, for showing."""
    return str(ffi.string(pointer), "utf-8", "backslashreplace")


def address(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))


class Memory:
    """Keeps alive what C structs point to, for as long as it lives itself."""

    def __init__(self) -> None:
        self._kept: list[object] = []

    def new(self, declaration: str, value: object = None) -> Any:
        self._kept.append(ffi.new(declaration, value))
        return self._kept[-1]

    def string(self, value: str | bytes | os.PathLike[str]) -> Any:
        encoded = os.fsencode(value)
        if b"\0" in encoded:
            raise ValueError(f"{value!r} has a NUL character")
        return self.new("char[]", encoded)

    def paths(self, paths: list[str]) -> tuple[Any, int]:
        """A weir_paths."""
        return self.new("char *[]", [self.string(path) for path in paths]), len(paths)
