"""Opens or imports whatever was given as a graph."""

import functools
import os
from typing import Any, NamedTuple

from . import _options, _streams, _tables
from ._context import Context, Handle
from ._library import Memory, ffi, lib
from ._options import Keywords


class Purpose(NamedTuple):
    """What a graph is for, where that is known. The import can then do less, or object sooner."""

    uses_weights: bool
    adds_weights: bool  # of repeated edges
    only_components: bool
    signed_weights: bool


class Stored(NamedTuple):
    """An open graph, as a source for another."""

    handle: Handle


def stream_of(handle: Handle, function: Any) -> Any:
    stream = _streams.new()
    handle.context.work(function, handle.pointer, stream)
    return _streams.reader(stream)


def parts_of(source: Any) -> list[Any]:
    """A list or a tuple is several sources, unless it is of edges or of their columns."""
    if isinstance(source, tuple) and source and all(map(_tables.is_column, source)):
        return [source]
    if not isinstance(source, list | tuple):
        return [source]
    is_edge = (
        isinstance(one, tuple | list) and not any(map(_tables.is_column, one)) for one in source
    )
    if not all(is_edge):
        return list(source)
    # A tuple of tuples may be rows or columns, as a list of lists may.
    return [list(map(list, source)) if isinstance(source, tuple) else source]


def _is_store(path: str) -> bool:
    """The name counts too, or a store that was cut to nothing would import as an empty graph."""
    return path.endswith(".weir") or bool(lib.weir_is_store(Memory().string(path)))


def _suit(options: Any, purpose: Purpose, reading: Keywords) -> None:
    build, kept = options.build, "save" in reading
    options.needs_weights = purpose.uses_weights
    options.ignores_weights = not purpose.uses_weights and not kept
    if purpose.adds_weights and not kept and "duplicates" not in reading:
        build.duplicates = lib.WEIR_DUPLICATES_KEEP
    build.only_components = purpose.only_components and not kept
    # A negative weight may be left out, or be part of a sum that is not negative.
    hidden = build.has_min_weight or build.duplicates == lib.WEIR_DUPLICATES_SUM
    options.refuse_negative = purpose.uses_weights and not (hidden or purpose.signed_weights)


def _c_stream(context: Context, table: _tables.Table) -> Any:
    stream = _streams.new()
    if _tables.is_a(table.rows, "pyarrow", "RecordBatchReader"):  # perhaps over a generator
        pull = functools.partial(next, table.rows, None)
        _streams.feed(stream, table.rows.schema, lambda: context.on_caller(pull))
    else:
        _streams.take(stream, table.rows)
    return stream


def _tables_of(part: Any, reading: Keywords) -> list[_tables.Table]:
    if not isinstance(part, Stored):
        return _tables.edge_tables(part, reading)
    edges = stream_of(part.handle, lib.weir_edges_stream)
    if _tables.asks_for_arcs(reading) and not lib.weir_graph_describe(part.handle.pointer).directed:
        edges = _tables.both_ways(edges)
    return [
        _tables.Table(edges, "the graph"),
        _tables.Table(stream_of(part.handle, lib.weir_vertices_stream), "the graph", True),
    ]


def vertex_paths(vertices: Any) -> list[str] | None:
    """A list of strings is one of ids, so several files must be Path objects."""
    several = isinstance(vertices, list | tuple)
    if _options.is_path(vertices) or several and all(isinstance(v, os.PathLike) for v in vertices):
        return _options.paths("vertices", vertices)
    return None


def obtain(
    context: Context, parts: list[Any], reading: Keywords, purpose: Purpose | None
) -> Handle:
    graph, memory = Handle("weir_graph", lib.weir_graph_close, context), Memory()
    paths = [_options.path("source", part) for part in parts if _options.is_path(part)]
    if len(parts) == len(paths) == 1 and _is_store(paths[0]) and "save" not in reading:
        if reading:
            raise ValueError(f"{next(iter(reading))}= is for importing, and {paths[0]} is a store")
        context.work(lib.weir_graph_open, context.pointer, memory.string(paths[0]), graph.place)
        return graph

    tables, implied = [], dict[str, Any]()
    for part in parts:
        if not _options.is_path(part):
            own = dict(reading)
            tables += _tables_of(part, own)
            implied |= {name: own[name] for name in own if own[name] is not reading.get(name)}
    reading = reading | implied
    options = _options.import_options(reading, memory)
    options.build.for_run = True
    if purpose:
        _suit(options, purpose, reading)
    vertices = reading.get("vertices", [])
    if (files := vertex_paths(vertices)) is not None:
        options.vertices = memory.paths(files)
    else:
        tables.append(_tables.vertex_table(vertices))
    streams = [_c_stream(context, table) for table in tables]
    options.stream_count = len(streams)
    options.streams = memory.new(
        "weir_stream[]",
        [(s, memory.string(t.name), t.vertices) for s, t in zip(streams, tables, strict=True)],
    )
    save = memory.string(_options.path("save", reading["save"])) if "save" in reading else ffi.NULL
    context.work(lib.weir_import, context.pointer, *memory.paths(paths), save, options, graph.place)
    return graph
