"""An algorithm's answer, and the ways to take it."""

from __future__ import annotations

import html
import math
import reprlib
from typing import TYPE_CHECKING, Any, NoReturn

from . import _options
from ._algorithms import Algorithm
from ._context import Handle
from ._keywords import OutputFormat, Path
from ._library import Memory, ffi, lib, text
from ._messages import counted
from ._options import Keywords
from ._outputs import Output
from ._sources import stream_of

if TYPE_CHECKING:
    import numpy
    import pandas
    import pyarrow

_ROWS_SHOWN = 10


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e6 else f"{value:.0f}"
    shown = "" if value is None else str(value)
    return shown if shown.isprintable() else repr(shown)


class Result:
    """A table with a row for each vertex, ordered by id: `id`, and the algorithm's column.

    The rows stay within the graph's budget, on disk if need be, until a `to_` method copies them.
    `write` and `__arrow_c_stream__`, through which DuckDB and Polars read a result, never hold
    them all. A result keeps what it needs of its graph, even after that is closed.
    """

    def __init__(self, handle: Handle, graph: Handle, algorithm: Algorithm, heading: str = ""):
        self._handle, self._graph, self._algorithm = handle, graph, algorithm
        self._heading = heading  # if these are chosen rows, and not those of every vertex
        self._labels: list[str] = []
        self._lists: list[str] = []  # the files of labels and seeds, which no output may harm
        self._residual = math.nan  # of PageRank: the last step's L1 change
        self._info = lib.weir_result_describe(handle.pointer)

    @property
    def column(self) -> str:
        """The name of the values, such as "rank"."""
        return text(self._info.column)

    def __len__(self) -> int:
        return int(self._info.rows)

    def _batches(self) -> Any:
        return stream_of(self._handle, lib.weir_result_stream)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._batches().__arrow_c_stream__(requested_schema)

    def to_arrow(self) -> pyarrow.Table:
        """All the rows. Ids have the type that they came in. A vertex that was not reached has an
        infinite distance, and null hops and parent."""
        return self._batches().read_all()

    def to_pandas(self) -> pandas.DataFrame:
        """All the rows. Integers that may be missing have a nullable type, so no digit is lost."""
        import pandas
        import pyarrow as pa

        table = self.to_arrow()
        frame = table.to_pandas()
        for name in {"hops", "source" if self._info.nearest else "parent"} & {*table.column_names}:
            kind = table[name].type
            if pa.types.is_integer(kind):
                nullable = str(kind).capitalize().replace("Uint", "UInt")
                frame[name] = pandas.api.types.pandas_dtype(nullable).__from_arrow__(table[name])
        return frame

    def to_numpy(self) -> numpy.ndarray:
        """The values alone, so that with ids from 0, vertex i's is at i. Hops are reals, infinite
        for a vertex that was not reached."""
        values = self.to_arrow()[self.column]
        if self._info.kind == lib.WEIR_HOPS:
            values = values.cast("float64").fill_null(math.inf)
        array: numpy.ndarray = values.to_numpy()
        return array if array.flags.writeable else array.copy()

    def to_dict(self) -> dict[Any, Any]:
        """Each id's value, or each pair's, in the order of the rows."""
        table = self.to_arrow()
        keys = table.column(0).to_pylist()
        if self._info.pairs:
            keys = zip(keys, table["target"].to_pylist(), strict=True)
        return dict(zip(keys, table[self.column].to_pylist(), strict=True))

    def top(self, n: int = _ROWS_SHOWN) -> Result:
        """The best `n` rows, best first: the highest values, the nearest vertices, or the largest
        groups with their sizes."""
        return self._top(n)[0]._with_labels(self._labels)

    def _top(self, n: int) -> tuple[Result, int]:
        """And the number that they were chosen from."""
        count, among = min(_options.number("top", n), len(self) + 1), ffi.new("uint64_t *")
        best = Handle("weir_result", lib.weir_result_free, self._graph)
        best.context.work(lib.weir_result_top, self._handle.pointer, count, best.place, among)
        chosen = Result(best, self._graph, self._algorithm, text(self._algorithm.row.best))
        chosen._lists = self._lists
        return chosen, among[0]

    def _with_labels(self, paths: list[str]) -> Result:
        self._labels, memory = paths, Memory()
        context, graph, result = self._graph.context, self._graph.pointer, self._handle.pointer
        if paths and lib.weir_graph_describe(graph).vertices:
            context.call(lib.weir_result_set_label, result, 0, b"", 0)  # even if no line matches
            visitor = ffi.cast("weir_label_visitor *", lib.weir_result_set_label)
            context.work(lib.weir_read_labels, graph, memory.paths(paths), visitor, result)
        return self

    def write(self, path: Path, *, output_format: OutputFormat | None = None) -> None:
        """Writes a file, which appears only when it is complete. By default its extension gives
        the format: .parquet, .arrow or .csv, and else tab-separated text."""
        with Output(
            self._graph.context, path, "output_format", output_format, self._lists
        ) as output:
            output.check_ids(self._graph)
            self._write(output)

    def _write(self, output: Output) -> None:
        arguments = output.pointer, self._handle.pointer, output.format
        self._graph.context.work(lib.weir_output_result, *arguments)
        output.commit()

    def _report(self, page: Output, given: Keywords, labels: list[str], seconds: float) -> None:
        memory, context = Memory(), self._graph.context
        shown = ", ".join(f"{name}={reprlib.repr(value)}" for name, value in given.items())
        request = {
            "graph": self._graph.pointer,
            "algorithm": self._algorithm.row,
            "result": self._handle.pointer,
            "call": memory.string(f"{self._algorithm.name}({shown})"),
            "notes": memory.string("".join(f"{line}\n" for line in context.said)),
            "seconds": seconds,
            "path": "target" in given,
            "top": min(given.get("top", 0), len(self)),
            "labels": memory.paths(labels),
        }
        context.work(lib.result_page_write, memory.new("result_page *", request), page.pointer)

    def _preview(self) -> tuple[str, list[list[str]]]:
        """A heading, and the cells of a few rows below their columns' names."""
        shown, heading = self, f"{self._heading}, {counted(len(self), 'row', 'rows')}:"
        if not self._heading:
            shown, among = self._top(_ROWS_SHOWN)
            shown._with_labels(self._labels)
            heading = f"{self._algorithm.title} of {counted(len(self), 'vertex', 'vertices')}"
            if self._info.kind == lib.WEIR_GROUPS:
                row = self._algorithm.row
                heading += f", in {counted(among, text(row.group), text(row.groups))}"
            elif self._algorithm.row.takes_search:
                heading += f", {among:,} reached"
            heading += f". {shown._heading}:"
        try:
            batches = shown._batches()
        except ValueError as refusal:  # of ids that are not UTF-8
            return f"{heading} {refusal}", []
        rows = next(batches, batches.schema.empty_table()).slice(0, _ROWS_SHOWN).to_pylist()
        cells = [batches.schema.names, *([_cell(value) for value in row.values()] for row in rows)]
        return heading, cells + [["..."] * len(cells[0])] * (len(shown) > len(rows))

    def __repr__(self) -> str:
        heading, cells = self._preview()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        return "\n".join([heading, *lines])

    def _repr_html_(self) -> str:
        heading, cells = self._preview()
        rows = "".join(
            "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for row, tag in zip(cells, ["th"] + ["td"] * len(cells), strict=False)
        )
        return f"<p>{html.escape(heading)}</p><table>{rows}</table>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Result cannot be pickled or copied: take to_arrow() or to_pandas()")
