"""The algorithms, as the library's table describes them.

An algorithm's keywords are the parameters of its row, so a new one needs nothing here. PageRank's
and the searches' are the fields of their structs, and only those that the command names or spells
differently are listed.
"""

from collections.abc import Iterable
from typing import Any

from . import _messages, _options, _vertices
from ._context import Handle
from ._keywords import ROWS, Finishing, Running, annotation_of, parameters_of
from ._library import Memory, ffi, lib, text
from ._options import Keywords
from ._sources import Purpose

_KEYWORDS = {"single_precision": "precision", "teleports": "personalize", "along": "direction"}
_IMPLIED = {"teleport_count", "has_target", "source_count"}
LISTS = ("personalize", "sources", "pairs")  # of vertices, each of which may be a file
_STARTS = ("source", "sources", "pairs")
_CONFLICTS = {
    "iterations": ("tolerance", "max_iterations"),
    "source": ("sources",),
    "target": ("top", "within", "nearest"),
    "nearest": ("parents",),
    "pairs": ("source", "sources", "within", "nearest", "parents", "target", "top", "labels"),
}


def _aim(search: Any, graph: Handle, given: Keywords, memory: Memory) -> Handle | None:
    """Gives a search its ends. The pairs that it returns must outlast the run."""
    source, sources = given.get("source"), None
    several = isinstance(source, Iterable) or hasattr(source, "__arrow_c_stream__")
    if several and not isinstance(source, str | bytes):
        sources = _vertices.listed(graph, "source", "source", source, memory)
    elif source is not None:
        search.source = _vertices.find(graph, "source", source)
    elif "sources" in given:
        sources = _vertices.listed(graph, "sources", "source", given["sources"], memory)
    if sources is not None:
        search.sources, search.source_count = sources, len(sources)
    if "target" in given:
        search.target, search.has_target = _vertices.find(graph, "target", given["target"]), True
    if "pairs" not in given:
        return None
    pairs = _vertices.pairs(graph, given["pairs"], memory)
    search.pairs = pairs.pointer
    return pairs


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
        if self.row.takes_search and not _options.among(given, _STARTS):
            raise TypeError(
                f"{self.name}() needs source=, the vertex to start from, or sources= or pairs="
            )
        asked = {name: value for name, value in given.items() if value is not False}
        for name, others in _CONFLICTS.items():
            for other in others:
                _options.refuse_together(asked, name, other)
        if "top" in given:
            _options.number("top", given["top"])
        structs = {place: memory.new(pointer) for place, pointer in self._structs.items()}
        for name, value in _options.among(given, self._fields).items():
            place, field = self._fields[name]
            if name not in ("source", "target", *LISTS):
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
            seeds = _vertices.seeds(graph, given["personalize"], memory)
            arguments.pagerank.teleports, arguments.pagerank.teleport_count = seeds, len(seeds)
        pairs = _aim(arguments.search, graph, given, memory) if self.row.takes_search else None
        result = Handle("weir_result", lib.weir_result_free, graph)
        graph.context.work(self.row.run, graph.pointer, arguments, result.place)
        del pairs
        return result


TABLE = {algorithm.name: algorithm for algorithm in map(Algorithm, ROWS)}
