"""Vertices that a call names, one by one or in lists, as the library's ids."""

import itertools
import numbers
import uuid
from collections.abc import Callable, Iterable
from typing import Any

from . import _options, _tables
from ._context import Handle
from ._library import Memory, ffi, lib


def _spelling(vertex: Any) -> str | bytes:
    """As a file would write an id."""
    if isinstance(vertex, bytes):
        return str(uuid.UUID(bytes=vertex)) if len(vertex) == 16 else vertex
    if isinstance(vertex, float) and vertex.is_integer():  # as a row of a frame makes it
        vertex = int(vertex)
    return str(vertex).encode(errors="surrogateescape")


def find(graph: Handle, role: str, vertex: object) -> int:
    found, memory = ffi.new("uint64_t *"), Memory()
    try:
        name = memory.string(_spelling(vertex))
        graph.context.call(lib.weir_graph_parse_id, graph.pointer, name, found)
    except KeyError:
        raise KeyError(f"the {role} {vertex!r} is not in the graph") from None
    return int(found[0])


def _finder(graph: Handle, role: str) -> Callable[[Any], int]:
    """For many. Integers are left to the algorithm, which looks them all up at once."""
    numbered = not lib.weir_graph_describe(graph.pointer).named

    def number(vertex: Any) -> int:
        if isinstance(vertex, bool):  # which would pass for 0 or 1
            raise TypeError(f"a {role} is an id, not {vertex} (give the ids that a mask selects)")
        if numbered and isinstance(vertex, numbers.Integral) and 0 <= int(vertex) < 2**64:
            return int(vertex)
        return find(graph, role, vertex)

    return number


def _read_inputs(graph: Handle, reader: Any, files: Any, memory: Memory) -> Any:
    context, count = graph.context, ffi.new("size_t *")
    owner = context.pointer
    read = Handle("weir_input", lambda inputs: lib.weir_free(owner, inputs), graph)
    context.work(reader, graph.pointer, files, read.place, count)
    inputs = memory.new("weir_input[]", count[0])
    ffi.memmove(inputs, read.pointer, ffi.sizeof(inputs))
    return inputs


def _values(column: Any) -> Any:
    return column.to_pylist() if hasattr(column, "to_pylist") else column


def _columns(name: str, given: Any, wanted: list[str]) -> list[Any] | None:
    """Those of a table that are so called, or else all that it has if no name could say that they
    are in another order. None if it is no table."""
    table = given
    if _tables.is_a(given, "pandas", "DataFrame"):
        names = list(given.columns)
    elif isinstance(given, dict) and given and all(map(_tables.is_column, given.values())):
        names = list(given)
    elif hasattr(given, "__arrow_c_stream__") and not _tables.is_column(given):
        import pyarrow as pa

        table = pa.table(given)
        names = table.column_names
    else:
        return None
    if not set(wanted) <= set(names):
        if len(names) != len(wanted) or (len(names) > 1 and isinstance(names[0], str)):
            raise ValueError(
                f"a table for {name}= needs {' and '.join(map(repr, wanted))} among its columns, "
                f"and has {', '.join(map(repr, names))}"
            )
        wanted = names
    return [_values(table[one]) for one in wanted]


def seeds(graph: Handle, given: Any, memory: Memory) -> Any:
    """An array of weir_input."""
    if _options.is_path(given):
        path = memory.string(_options.path("personalize", given))
        return _read_inputs(graph, lib.weir_read_inputs, path, memory)
    shares = given.items() if hasattr(given, "items") else zip(given, itertools.repeat(1))
    number = _finder(graph, "seed")
    inputs = [(number(vertex), float(weight)) for vertex, weight in shares]
    if not inputs:
        raise ValueError("personalize= has no vertex")
    return memory.new("weir_input[]", inputs)


def ids(graph: Handle, name: str, role: str, given: Any) -> list[int]:
    """Of a table with a column of ids, or of the ids themselves."""
    [vertices] = _columns(name, given, ["id"]) or [_values(given)]
    if not isinstance(vertices, Iterable):
        raise TypeError(f"{name}= takes a path or some ids, not {given!r}")
    return list(map(_finder(graph, role), vertices))


def listed(graph: Handle, name: str, role: str, given: Any, memory: Memory) -> Any:
    """An array of weir_input, from a file or from what `ids` takes."""
    if _options.is_path(given):
        files = memory.paths([_options.path(name, given)])
        return _read_inputs(graph, lib.weir_read_vertices, files, memory)
    inputs = [(vertex, 1) for vertex in ids(graph, name, role, given)]
    if not inputs:
        raise ValueError(f"{name}= has no vertex")
    return memory.new("weir_input[]", inputs)


def _rows(given: Any) -> Any:
    if columns := _columns("pairs", given, ["source", "target"]):
        return zip(*columns, strict=True)
    if isinstance(given, tuple) and len(given) == 2:
        raise TypeError(
            "a tuple of two for pairs= may be a pair, two pairs, or sources and targets "
            "(give a list of pairs, or zip(sources, targets))"
        )
    return given


def pairs(graph: Handle, given: Any, memory: Memory) -> Handle:
    """A weir_pairs, from a file, a table or the pairs themselves."""
    made = Handle("weir_pairs", lib.weir_pairs_free, graph)
    if _options.is_path(given):
        files = memory.paths([_options.path("pairs", given)])
        graph.context.work(lib.weir_read_pairs, graph.pointer, files, made.place)
        return made
    source, target = _finder(graph, "source"), _finder(graph, "target")
    sources, targets = [], []
    for pair in _rows(given):
        if (
            isinstance(pair, str | bytes | set | dict)
            or not hasattr(pair, "__len__")
            or len(pair) != 2
        ):
            raise ValueError(f"pairs= takes pairs of ids, and {pair!r} is not one")
        first, second = pair
        sources.append(source(first))
        targets.append(target(second))
    ends = ffi.new("uint64_t[]", sources), ffi.new("uint64_t[]", targets)
    graph.context.work(lib.weir_pairs_create, graph.pointer, *ends, len(sources), made.place)
    return made
