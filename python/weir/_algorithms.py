"""The algorithms, as the library's table describes them.

An algorithm's keywords are the parameters of its row, so a new one needs nothing here. PageRank's
and the searches' are the fields of their structs, and only those that the command names or spells
differently are listed.
"""

import itertools
import numbers
import os
import uuid
from typing import Any

from . import _messages, _options
from ._context import Handle
from ._keywords import ROWS, Finishing, Running, annotation_of, parameters_of
from ._library import Memory, ffi, lib, text
from ._options import Keywords
from ._sources import Purpose

_KEYWORDS = {"single_precision": "precision", "teleports": "personalize", "along": "direction"}
_IMPLIED = {"teleport_count", "has_target"}
_CONFLICTS = [("iterations", "tolerance"), ("iterations", "max_iterations"), ("target", "top")]


def _spelling(vertex: Any) -> str | bytes:
    """As a file would write an id."""
    if isinstance(vertex, bytes):
        return str(uuid.UUID(bytes=vertex)) if len(vertex) == 16 else vertex
    if isinstance(vertex, float) and vertex.is_integer():  # as a row of a frame makes it
        vertex = int(vertex)
    return str(vertex).encode(errors="surrogateescape")


def _find(graph: Handle, role: str, vertex: object) -> int:
    found, memory = ffi.new("uint64_t *"), Memory()
    try:
        name = memory.string(_spelling(vertex))
        graph.context.call(lib.weir_graph_parse_id, graph.pointer, name, found)
    except KeyError:
        raise KeyError(f"the {role} {vertex!r} is not in the graph") from None
    return int(found[0])


def _read_seeds(graph: Handle, path: str, memory: Memory) -> Any:
    context, count = graph.context, ffi.new("size_t *")
    owner = context.pointer
    read = Handle("weir_input", lambda inputs: lib.weir_free(owner, inputs), graph)
    context.work(lib.weir_read_inputs, graph.pointer, memory.string(path), read.place, count)
    seeds = memory.new("weir_input[]", count[0])
    ffi.memmove(seeds, read.pointer, ffi.sizeof(seeds))
    return seeds


def _seeds(graph: Handle, given: Any, memory: Memory) -> Any:
    """An array of weir_input."""
    if isinstance(given, str | os.PathLike):
        return _read_seeds(graph, _options.path("personalize", given), memory)
    pairs = given.items() if hasattr(given, "items") else zip(given, itertools.repeat(1))
    numbered = not lib.weir_graph_describe(graph.pointer).named

    def number(vertex: Any) -> int:
        if numbered and isinstance(vertex, numbers.Integral) and 0 <= int(vertex) < 2**64:
            return int(vertex)  # which the algorithm looks up, with all the others
        return _find(graph, "seed", vertex)

    seeds = [(number(vertex), float(weight)) for vertex, weight in pairs]
    if not seeds:
        raise ValueError("personalize= has no vertex")
    return memory.new("weir_input[]", seeds)


def _refuse_lost_repeats(graph: Handle, title: str) -> None:
    info = lib.weir_graph_describe(graph.pointer)
    merged_unasked = info.repeats and info.duplicates == lib.WEIR_DUPLICATES_DEFAULT
    if info.weighted and merged_unasked and info.format_version > 1:
        repeats = _messages.counted(info.repeats, "repeated edge", "repeated edges")
        raise ValueError(
            f"{text(info.name)}: {repeats} kept only the least weight, where weighted {title} "
            'would add them (load with duplicates="sum", or with duplicates="min" if that is meant)'
        )


class Algorithm:
    def __init__(self, row: Any) -> None:
        self.row = row
        self.name, self.title = text(row.name), text(row.title)
        # The option structs that it takes, by their places in weir_arguments.
        self._structs = {
            place: pointer
            for place, pointer in _options.fields(ffi.typeof("weir_arguments")).items()
            if getattr(row, f"takes_{place}", False)
        }
        self._fields = {
            _KEYWORDS.get(field, field): (place, field)
            for place, pointer in self._structs.items()
            for field in _options.fields(pointer.item)
            if field not in _IMPLIED
        }
        self._own = parameters_of(row)
        self.keywords = {  # with their types
            **{name: annotation_of(parameter) for name, parameter in self._own.items()},
            **{name: Running.__annotations__[name] for name in self._fields},
            **Finishing.__annotations__,
        }

    def document(self) -> str:
        description = " ".join(text(self.row.description).split()).replace("Writes", "Gives")
        own = (f"`{name}`: {text(parameter.help)}." for name, parameter in self._own.items())
        summary = text(self.row.summary)
        parts = [f"{summary[0].upper()}{summary[1:]}.", description, *own]
        return _messages.with_keywords("\n\n".join(parts))

    def purpose(self, given: Keywords) -> Purpose:
        row, weighted = self.row, bool(given.get("weighted"))
        uses_weights = weighted or row.needs_weights
        return Purpose(uses_weights, weighted, row.only_components, row.signed_weights)

    def prepare(self, given: Keywords, memory: Memory) -> Any:
        """A weir_arguments, with all that can be checked before there is a graph."""
        if self.row.takes_search and "source" not in given:
            raise TypeError(f"{self.name}() needs source=, the vertex to start from")
        for pair in _CONFLICTS:
            _options.refuse_together(given, *pair)
        if "top" in given:
            _options.number("top", given["top"])
        structs = {place: memory.new(pointer) for place, pointer in self._structs.items()}
        for name, value in _options.among(given, self._fields).items():
            place, field = self._fields[name]
            if name not in ("source", "target", "personalize"):
                _options.put(structs[place], field, name, value, memory)
        if self._own:
            structs["options"] = memory.new("char[]", self.row.options_size)
        for name, value in _options.among(given, self._own).items():
            _options.put_parameter(structs["options"], self._own[name], name, value)
        return memory.new("weir_arguments *", {**structs, "residual": memory.new("double *")})

    def run(self, graph: Handle, arguments: Any, given: Keywords, memory: Memory) -> Handle:
        if given.get("weighted"):
            _refuse_lost_repeats(graph, self.title)
        if "personalize" in given:
            seeds = _seeds(graph, given["personalize"], memory)
            arguments.pagerank.teleports, arguments.pagerank.teleport_count = seeds, len(seeds)
        if "source" in given:
            arguments.search.source = _find(graph, "source", given["source"])
        if "target" in given:
            arguments.search.target = _find(graph, "target", given["target"])
            arguments.search.has_target = True
        result = Handle("weir_result", lib.weir_result_free, graph)
        graph.context.work(self.row.run, graph.pointer, arguments, result.place)
        return result


TABLE = {algorithm.name: algorithm for algorithm in map(Algorithm, ROWS)}
