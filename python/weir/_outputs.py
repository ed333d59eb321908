"""Files that are written, and the formats that their names stand for."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import Any

from . import _options
from ._context import Context, Handle
from ._keywords import CHOICES
from ._library import Memory, ffi, lib

_EXTENSIONS = {
    "csv": "csv",
    "parquet": "parquet",
    "pq": "parquet",
    "arrow": "arrow",
    "feather": "arrow",
    "ipc": "arrow",
    "mtx": "mtx",
    "graph": "metis",
    "metis": "metis",
    "mgraph": "metis",
}
# Names that promise a structure which nothing here has. The library refuses the binary ones.
_NEVER_WRITTEN = {"json", "jsonl", "ndjson", "html", "xml", "graphml", "gexf", "gml", "dot", "yaml"}


@contextlib.contextmanager
def guarding(context: Context, lists: Iterable[str] = ()) -> Iterator[None]:
    """Meanwhile the library opens no output that would harm the graph's inputs, or `lists`."""
    memory = Memory()

    def free(guard: Any, borrowed: Memory = memory) -> None:
        lib.weir_guard_free(guard)

    guard, paths = Handle("weir_guard", free, context), memory.paths([*context.inputs, *lists])
    try:
        context.call(lib.weir_guard_create, context.pointer, paths, guard.place)
        yield
    finally:
        guard.free()


class Output:
    """It appears on `commit`, whole. `keyword` is "output_format" for results, "format" for
    exports. `lists` are the files of labels and seeds that went into it."""

    def __init__(
        self,
        context: Context,
        path: object,
        keyword: str,
        asked: str | None,
        lists: Iterable[str] = (),
    ) -> None:
        self._path, self._keyword = _options.path("output", path), keyword
        extension = os.path.splitext(self._path)[1][1:].lower()
        implied = _EXTENSIONS.get(extension, next(iter(CHOICES[keyword])))
        if extension in _NEVER_WRITTEN or implied not in CHOICES[keyword]:
            raise ValueError(f"{self._path} is named like a format that is not written here")
        self.format = _options.choice(keyword, asked or implied)
        self._unsettled = not asked and implied == "csv"
        self._create(context, lists)

    def _create(self, context: Context, lists: Iterable[str]) -> None:
        self._handle = Handle("weir_output", lib.weir_output_free, context)
        memory = Memory()
        name = memory.string(self._path)
        with guarding(context, lists):
            context.work(lib.weir_output_create, context.pointer, name, self._handle.place)
        self.pointer = self._handle.pointer

    def check_ids(self, graph: Handle) -> None:
        """Safe and exact CSV may differ in an id, and then a name is not enough to choose."""
        if not self._unsettled:
            return
        position = ffi.new("uint32_t *")
        graph.context.work(lib.weir_graph_find_formula, graph.pointer, position)
        if position[0] == 2**32 - 1:  # WEIR_NONE
            return
        name = ffi.new("char[100]")
        graph.context.call(lib.weir_graph_name, graph.pointer, position[0], name, len(name))
        raise ValueError(
            f"{self._path}: a spreadsheet would run the id {os.fsdecode(ffi.string(name))!r} as a "
            f'formula ({self._keyword}="csv" puts an apostrophe before such ids, and '
            f'{self._keyword}="csv-exact" changes none)'
        )

    def commit(self) -> None:
        self._handle.context.work(lib.weir_output_commit, self.pointer)

    def __enter__(self) -> "Output":
        return self

    def __exit__(self, *_: object) -> None:
        self._handle.free()


class Page(Output):
    """The file of `report=`."""

    def __init__(self, context: Context, path: object, lists: Iterable[str]) -> None:
        self._path = _options.path("report", path)
        extension = os.path.splitext(self._path)[1][1:].lower()
        if extension != "html" and extension in {*_EXTENSIONS, *_NEVER_WRITTEN}:
            raise ValueError(f"report= writes HTML, and {self._path} is named like another format")
        self._create(context, lists)
