"""Arrow tables from the Python objects that hold edges or vertices.

Other packages are never imported here: an object of theirs can exist only if they are already.
"""

import numbers
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ._options import Keywords

_ENDS = ("source", "target", "weight")
# With a row for each edge, these are also the shapes of an adjacency matrix or an edge index.
_AMBIGUOUS = {(2, 2), (2, 3), (3, 3)}
_PLAIN_FORMS = (
    "give a list of tuples for a row for each edge, a tuple of lists or arrays, as from "
    "tuple(array), for sources and targets, or scipy.sparse.csr_array(array) for an adjacency "
    "matrix"
)


class Table(NamedTuple):
    rows: Any  # it has __arrow_c_stream__
    name: str  # for messages
    vertices: bool = False


def is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _table(name: str, columns: Iterable[tuple[str, Any]], remedy: str = "") -> Any:
    import pyarrow as pa

    names, arrays = [], []
    for column, values in columns:
        try:
            is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
            array = values if is_arrow else pa.array(values)
        except (pa.ArrowException, OverflowError) as failure:
            raise ValueError(f'{name}: cannot take column "{column}": {failure}{remedy}') from None
        names.append(column)
        arrays.append(array if len(array) or array.type != pa.null() else array.cast(pa.int64()))
    if len(set(map(len, arrays))) > 1:
        raise ValueError(f"{name}: the columns differ in length: {list(map(len, arrays))}")
    return pa.table(arrays, names)


def _edges(name: str, columns: Any) -> Any:
    if len(columns) not in (2, 3):
        raise ValueError(f"{name}: an edge is a source, a target and perhaps a weight")
    return _table(name, zip(_ENDS, columns, strict=False))


def both_ways(edges: Any) -> Any:
    """From a RecordBatchReader of undirected edges, one of their arcs. A loop is one arc."""
    import pyarrow as pa
    import pyarrow.compute as pc

    def batches() -> Iterator[Any]:
        for batch in edges:
            source, target, *weight = batch.columns
            differ = pc.not_equal(*(getattr(end, "storage", end) for end in (source, target)))
            yield batch
            yield pa.record_batch([target, source, *weight], schema=batch.schema).filter(differ)

    return pa.RecordBatchReader.from_batches(edges.schema, batches())


def asks_for_arcs(reading: Keywords) -> bool:
    return bool(reading.get("directed", not reading.get("undirected", True)))


def vertex_list(ids: Any, name: str = "the vertices") -> Table:
    return Table(_table(name, [("id", ids)]), name, True)


def _whole_if_exact(column: Any) -> Any:
    """pandas makes reals of integers as soon as one is missing, and they stay so."""
    if getattr(column.dtype, "name", "") != "float64" or not column.abs().max() < 2**53:
        return column
    return column if (column % 1 > 0).any() else column.astype("Int64")


def _frame(frame: Any, reading: Keywords, remedy: str) -> Table:
    """Only the columns that are asked for are converted. A frame's own labels come before numbers
    from 1."""
    name, asked = "the data frame", reading.get("columns", ())
    asked = asked.split(",") if isinstance(asked, str) else list(asked)
    places = range(1, len(frame.columns) + 1)
    if len(asked) in (2, 3) and all(label in frame.columns for label in asked):
        frame = frame[asked]
    elif len(asked) in (2, 3) and all(number in places for number in asked):
        frame = frame.iloc[:, [int(number) - 1 for number in asked]]
    else:
        asked = []
    if not all(isinstance(label, str) and label.isidentifier() for label in asked):
        reading["columns"] = _ENDS[: len(asked)]
        frame = frame.set_axis(reading["columns"], axis="columns")
    columns = ((str(label), _whole_if_exact(column)) for label, column in frame.items())
    return Table(_table(name, columns, "" if asked else f" (if it is not needed, {remedy})"), name)


def _check_shape(name: str, shape: tuple[int, ...]) -> None:
    if shape in _AMBIGUOUS:
        raise ValueError(f"{name}, of shape {shape}, could mean several graphs ({_PLAIN_FORMS})")


def _array(array: Any) -> Table:
    name = "the array"
    if array.dtype.names:
        return Table(_table(name, ((field, array[field]) for field in array.dtype.names)), name)
    _check_shape(name, array.shape)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(f"{name}, of shape {array.shape}, needs 2 or 3 columns ({_PLAIN_FORMS})")
    columns = list(sys.modules["numpy"].asarray(array).T)
    if array.dtype.kind == "f":  # as the ids must be, beside real weights
        ends, exact = array[:, :2], 2.0 ** (sys.modules["numpy"].finfo(array.dtype).nmant + 1)
        if not ((ends == ends.round()) & (abs(ends) < exact)).all():
            raise ValueError(f"{name}: the ids are not all integers that {array.dtype} can hold")
        columns[:2] = [column.astype("int64") for column in columns[:2]]
    return Table(_edges(name, columns), name)


def _matrix(matrix: Any, reading: Keywords) -> list[Table]:
    """Each stored entry is an edge from its row to its column."""
    name, numpy = "the matrix", sys.modules["numpy"]
    if matrix.ndim != 2:
        raise ValueError(f"{name} must have two dimensions")
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()  # which is what repeats mean to SciPy
    entries = rows.tocoo(copy=False)
    columns = [entries.row.astype("int64"), entries.col.astype("int64")]
    if entries.dtype.kind != "b" and not reading.get("unweighted"):
        columns.append(entries.data)
    height, width = matrix.shape
    if height != width:
        reading["bipartite"] = True
    ids = numpy.arange(height, dtype="int64")
    if reading.get("bipartite"):
        ids = [f"r{row}" for row in range(height)] + [f"c{column}" for column in range(width)]
    return [Table(_edges(name, columns), name), vertex_list(ids, name)]


def _networkx(graph: Any, reading: Keywords) -> list[Table]:
    name = "the NetworkX graph"
    if not any(all(isinstance(node, kind) for node in graph) for kind in (numbers.Integral, str)):
        raise TypeError(
            f"{name} must have only integers or only strings as nodes (NetworkX's own functions "
            'take any, with backend="weir")'
        )
    import pyarrow as pa

    vertices = vertex_list(list(graph), name)
    sources, targets, weights = list(zip(*graph.edges(data="weight"), strict=True)) or [()] * 3
    columns = [pa.array(ends, vertices.rows["id"].type) for ends in (sources, targets)]
    if any(weight is not None for weight in weights) and not reading.get("unweighted"):
        columns.append([1.0 if weight is None else float(weight) for weight in weights])
    edges = _edges(name, columns)
    if not graph.is_directed():
        edges = edges.replace_schema_metadata({"weir.direction": "undirected"})
        edges = both_ways(edges.to_reader()) if asks_for_arcs(reading) else edges
    return [Table(edges, name), vertices]


def is_column(value: object) -> bool:
    """As in a pair of sources and targets."""
    kinds = [("pyarrow", "Array"), ("pyarrow", "ChunkedArray"), ("polars", "Series")]
    return (
        isinstance(value, list | range)
        or getattr(value, "ndim", None) == 1
        or any(is_a(value, *kind) for kind in kinds)
    )


def edge_tables(source: Any, reading: Keywords) -> list[Table]:
    """It may add to `reading` what the source implies."""
    if is_a(source, "pandas", "DataFrame"):
        return [_frame(source, reading, "name the others in columns=")]
    if is_a(source, "numpy", "ndarray"):
        return [_array(source)]
    if is_a(source, "scipy.sparse", "sparray") or is_a(source, "scipy.sparse", "spmatrix"):
        return _matrix(source, reading)
    if is_a(source, "networkx", "Graph"):
        return _networkx(source, reading)
    if hasattr(source, "__arrow_c_stream__"):
        return [Table(source, f"the {type(source).__name__}")]
    if isinstance(source, dict):
        if not all(isinstance(name, str) and is_column(source[name]) for name in source):
            raise TypeError(
                "a dict must have columns' names as keys, and lists or arrays as values"
            )
        named = ((str(name), values) for name, values in source.items())
        return [Table(_table("the columns", named), "the columns")]
    if isinstance(source, tuple):
        return [Table(_edges("the arrays", source), "the arrays")]
    if isinstance(source, list):
        if len(set(map(len, source))) > 1:
            raise ValueError("the edges: some have a weight and some have none")
        if source and all(isinstance(row, list) for row in source):
            _check_shape("the nested list", (len(source), len(source[0])))
        columns = list(zip(*source, strict=True)) or [(), ()]
        return [Table(_edges("the edges", columns), "the edges")]
    raise TypeError(
        f"cannot read a graph from {type(source).__name__}: give a path, an object with "
        "__arrow_c_stream__, a pandas frame, arrays, a SciPy sparse matrix or a NetworkX graph"
    )


def vertex_table(source: Any) -> Table:
    if is_a(source, "pandas", "DataFrame"):
        return _frame(source, {}, "give only the column of ids")._replace(vertices=True)
    if hasattr(source, "__arrow_c_stream__") and not is_column(source):
        return Table(source, "the vertices", True)
    return vertex_list(source if is_column(source) else list(source))
