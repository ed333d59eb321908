"""Builds the store of some of a graph's vertices."""

from typing import Any

from . import _options, _vertices
from ._context import Handle
from ._library import Memory, ffi, lib
from ._options import Keywords
from ._outputs import guarding
from ._result import Result


def _choose(options: Any, graph: Handle, keep: Any, memory: Memory) -> None:
    if _options.is_path(keep):
        options.lists = memory.paths([_options.path("keep", keep)])
    elif isinstance(keep, Result) and keep._graph is graph:
        options.rows = keep._handle.pointer
    else:
        ids = sorted(_vertices.ids(graph, "keep", "vertex", keep))
        options.ids, options.id_count = memory.new("uint64_t[]", ids), len(ids)


def build(graph: Handle, given: Keywords) -> Handle:
    """`given` has the keywords of Graph.subgraph that are not None."""
    if ("keep" in given) == ("largest" in given):
        raise TypeError("subgraph() needs either keep= or largest=")
    context, memory = graph.context, Memory()
    options = memory.new("weir_subgraph_options *")
    for name, value in _options.among(given, ("order", "shard_size")).items():
        _options.put(options, name, name, value, memory)
    if "largest" in given:
        strong = _options.choice("largest", given["largest"], {"wcc": False, "scc": True})
        options.largest = lib.weir_scc if strong else lib.weir_wcc
    else:
        _choose(options, graph, given["keep"], memory)
    save = memory.string(_options.path("save", given["save"])) if "save" in given else ffi.NULL
    subgraph = Handle("weir_graph", lib.weir_graph_close, context)
    with guarding(context):
        context.work(lib.weir_subgraph, graph.pointer, options, save, subgraph.place)
    return subgraph
