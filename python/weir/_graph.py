"""Graphs, and the functions and methods that run each algorithm of the library's table."""

from __future__ import annotations

import contextlib
import inspect
import os
import textwrap
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Protocol

from . import _algorithms, _messages, _options, _sources, _subgraph
from ._algorithms import LISTS, Algorithm
from ._context import Context, Handle
from ._keywords import Everything, ExportFormat, Loading, Order, Path, Reading, Running, Settings
from ._library import Memory, ffi, lib, text
from ._options import Keywords
from ._outputs import Output, Page, guarding
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Function(Protocol):
    def __call__(self, graph: object, /, **options: Unpack[Everything]) -> Result: ...


class Method(Protocol):
    def __call__(self, **options: Unpack[Running]) -> Result: ...


class Graph:
    """A graph on disk, from `weir.load`. Each of `weir.algorithms` is a method.

    Threads may share it. Their calls take turns, each with all its threads and budget. Through
    `__arrow_c_stream__`, it is a table of `source`, `target` and any `weight`.
    """

    def __init__(self, handle: Handle, checkpoints: bool) -> None:
        self._open: Handle | None = handle
        self._checkpoints = checkpoints
        info = lib.weir_graph_describe(handle.pointer)
        self.vertices: int = info.vertices
        self.edges: int = info.edges
        self.directed: bool = info.directed
        self.weighted: bool = info.weighted
        self._name = text(info.name)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Method: ...

    def _handle(self) -> Handle:
        handle = self._open
        if handle is None:
            raise ValueError("the graph is closed")
        return handle

    def close(self) -> None:
        """Gives up the graph's memory, threads and scratch files, once its results have gone."""
        self._open = None

    def __enter__(self) -> Graph:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        facts = [
            _messages.counted(self.vertices, "vertex", "vertices"),
            _messages.counted(self.edges, "edge", "edges"),
            "directed" if self.directed else "undirected",
            "weighted" if self.weighted else "unweighted",
            *([] if self._open else ["closed"]),
        ]
        return f"<weir.Graph of {self._name}: {', '.join(facts)}>"

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        edges = _sources.stream_of(self._handle(), lib.weir_edges_stream)
        return edges.__arrow_c_stream__(requested_schema)

    def export(
        self, path: Path, *, format: ExportFormat | None = None, save_vertices: Path | None = None
    ) -> None:
        """Writes the edges to a file that loads as the same graph, in the format of its extension
        by default. `save_vertices` lists every id, which keeps the vertices that have no edge."""
        graph = self._handle()
        with contextlib.ExitStack() as stack:
            outputs = [stack.enter_context(Output(graph.context, path, "format", format))]
            if save_vertices is not None:
                listing = Output(graph.context, save_vertices, "format", format)
                outputs.append(stack.enter_context(listing))
            for output in outputs:
                output.check_ids(graph)
            edges, vertices = outputs[0], outputs[1].pointer if outputs[1:] else ffi.NULL
            graph.context.work(
                lib.weir_export, graph.pointer, edges.format, edges.pointer, vertices
            )
            for output in outputs:
                output.commit()

    def subgraph(
        self,
        keep: Result | Path | Iterable[Any] | None = None,
        *,
        largest: Literal["wcc", "scc"] | None = None,
        save: Path | None = None,
        order: Order | None = None,
        shard_size: int | str | None = None,
    ) -> Graph:
        """The graph of some vertices and all the edges among them, which shares this one's budget.

        `keep` is a result, such as a top list; a list or array of ids; or the path of a file that
        lists them. `largest` keeps the largest weak or strong component instead.
        """
        options = dict(keep=keep, largest=largest, save=save, order=order, shard_size=shard_size)
        given = _options.check_known("subgraph", options, options)
        return Graph(_subgraph.build(self._handle(), given), self._checkpoints)

    def verify(self) -> None:
        """Reads the whole store, and raises ValueError if it is damaged."""
        graph = self._handle()
        graph.context.work(lib.weir_graph_verify, graph.pointer)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Graph cannot be pickled or copied: load it with save=, and pass the path"
        )


def _start(parts: list[Any], given: Keywords) -> Context:
    vertices = _sources.vertex_paths(given.get("vertices")) or []
    inputs = _options.anchored("source", [*parts, *vertices])
    for part in parts:
        if isinstance(part, Graph):
            inputs += part._handle().context.inputs
    context, memory = Context(_options.among(given, Settings.__annotations__), inputs), Memory()
    if "checkpoint" in given:
        folder = memory.string(_options.path("checkpoint", given["checkpoint"]))
        with guarding(context):
            context.call(lib.weir_make_folder, context.pointer, folder)
    return context


def _obtain(
    context: Context, parts: list[Any], given: Keywords, purpose: _sources.Purpose | None
) -> Handle:
    parts = [_sources.Stored(one._handle()) if isinstance(one, Graph) else one for one in parts]
    reading = _options.among(given, Reading.__annotations__)
    with guarding(context):
        return _sources.obtain(context, parts, reading, purpose)


def load(source: object, /, **options: Unpack[Loading]) -> Graph:
    """Opens a store, or imports a graph to a scratch file, or with `save=` to a store.

    `source` is one of these, or a list of them:

    - the path of a store, of any file that the command reads, or of a folder of parts;
    - a table with `__arrow_c_stream__`, as from PyArrow, Polars or DuckDB; a pandas frame; or a
      dict of columns;
    - a tuple of arrays `(sources, targets)` or `(sources, targets, weights)`, a NumPy array with
      those columns, or a list of such rows;
    - a SciPy sparse matrix, whose ids count from 0;
    - a NetworkX graph, or a `Graph`.

    The keywords are the command's options, such as `columns=("a", "b")`, `directed=False` and
    `memory="2G"`.
    """
    given = _options.check_known("load", options, Loading.__annotations__)
    parts = _sources.parts_of(source)
    graph = _obtain(_start(parts, given), parts, given, None)
    return Graph(graph, "checkpoint" in given)


_HEADINGS = {"target": "The path", "within": "Within the limit", "pairs": "The pairs"}


def _run(
    algorithm: Algorithm,
    given: Keywords,
    context: Context,
    checkpoints: bool,
    obtain: Callable[[], Handle],
) -> Result:
    """What can be refused is refused before `obtain`, which may take hours."""
    memory = Memory()
    arguments = algorithm.prepare(given, memory)
    labels = _options.paths("labels", given.get("labels", []))
    for path in labels:
        os.stat(path)
    labels = _options.anchored("labels", labels)
    lists = labels + _options.anchored("a list", map(given.get, LISTS))
    if checkpoints and "pairs" in given:
        raise ValueError("pairs= and checkpoint= cannot be used together")
    if "output_format" in given and "output" not in given:
        raise ValueError("output_format= needs output=FILE")
    with contextlib.ExitStack() as stack:
        output = None
        if "output" in given:
            asked = given.get("output_format")
            output = Output(context, given["output"], "output_format", asked, lists)
            stack.enter_context(output)
        page = "report" in given and stack.enter_context(Page(context, given["report"], lists))
        context.said.clear()
        with guarding(context, lists):
            graph = obtain()
        if output:
            output.check_ids(graph)
        if checkpoints and not algorithm.row.checkpoints:
            _messages.warn(
                f"{algorithm.title} saves no checkpoint, so after a kill it starts again"
            )
        start = time.perf_counter()
        handle = algorithm.run(graph, arguments, given, memory)
        heading = next((_HEADINGS[name] for name in _HEADINGS if name in given), "")
        result = Result(handle, graph, algorithm, heading)
        result._residual, result._lists = arguments.residual[0], lists
        if page:
            result._report(page, given, labels, time.perf_counter() - start)
        result = (result.top(given["top"]) if "top" in given else result)._with_labels(labels)
        if output:
            result._write(output)
        if page:
            page.commit()
    if checkpoints and algorithm.row.checkpoints:
        context.call(lib.weir_remove_checkpoint, context.pointer)
    return result


def _introduce(function: Any, name: str, first: str, keywords: Keywords, about: str) -> Any:
    """Gives it what help() and completion look at."""
    kind = inspect.Parameter
    parameters = [
        kind(keyword, kind.KEYWORD_ONLY, default=None, annotation=annotation)
        for keyword, annotation in keywords.items()
    ]
    function.__signature__ = inspect.Signature([kind(first, kind.POSITIONAL_ONLY), *parameters])
    function.__name__, function.__qualname__ = name.rpartition(".")[2], name
    function.__module__ = "weir"
    function.__doc__ = "\n\n".join(textwrap.fill(part, 88) for part in about.split("\n\n"))
    return function


def _method(algorithm: Algorithm) -> Any:
    def run(self: Graph, /, **options: object) -> Result:
        for name in options.keys() & Loading.__annotations__.keys():
            raise TypeError(f"{name}= is for weir.load(), and this graph is loaded already")
        given = _options.check_known(algorithm.name, options, algorithm.keywords)
        graph = self._handle()
        return _run(algorithm, given, graph.context, self._checkpoints, lambda: graph)

    name = f"Graph.{algorithm.name}"
    return _introduce(run, name, "self", algorithm.keywords, algorithm.document())


def one_shot(algorithm: Algorithm) -> Any:
    """The function that loads any source and runs the algorithm on it."""
    keywords = algorithm.keywords | Loading.__annotations__

    def run(graph: object, /, **options: object) -> Result:
        given = _options.check_known(algorithm.name, options, keywords)
        if isinstance(graph, Graph):
            return getattr(graph, algorithm.name)(**given)  # type: ignore[no-any-return]
        parts, purpose = _sources.parts_of(graph), algorithm.purpose(given)
        context = _start(parts, given)
        return _run(
            algorithm,
            given,
            context,
            "checkpoint" in given,
            lambda: _obtain(context, parts, given, purpose),
        )

    about = f"{algorithm.document()}\n\n`graph` is a Graph, or any source of `load`, whose keywords"
    return _introduce(run, algorithm.name, "graph", keywords, f"{about} this takes too.")


for _algorithm in _algorithms.TABLE.values():
    setattr(Graph, _algorithm.name, _method(_algorithm))
