"""Every kind of source gives the command's answers, with ids of the type that went in."""

import os
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pytest
from pytest import importorskip
from support import command_ranks, random_edges, textbook_ranks, write_edges

import weir

EDGES = random_edges()
SOURCES, TARGETS = map(list, zip(*EDGES, strict=True))
COLUMNS = {"source": SOURCES, "target": TARGETS}

MAKERS: dict[str, Callable[[], object]] = {
    "pandas": lambda: importorskip("pandas").DataFrame(COLUMNS).iloc[::-1],
    "polars": lambda: importorskip("polars").DataFrame(COLUMNS),
    "duckdb": lambda: importorskip("duckdb").from_arrow(pa.table(COLUMNS)).filter("source >= 0"),
    "scipy": lambda: importorskip("scipy.sparse").csr_array(([1] * len(EDGES), (SOURCES, TARGETS))),
    "networkx": lambda: importorskip("networkx").DiGraph(EDGES),
    "table": lambda: pa.table(COLUMNS),
    "reader": lambda: pa.table(COLUMNS).to_reader(max_chunksize=7),
    "dict": lambda: COLUMNS,
    "arrays": lambda: (np.array(SOURCES, "uint16"), np.array(TARGETS, "uint16")),
    "array": lambda: np.array(EDGES),
    "reals": lambda: np.array([(*edge, 0.5) for edge in EDGES]),
    "rows": lambda: EDGES,
    "graph and table": lambda: [weir.load(EDGES[:90]), pa.table(COLUMNS).slice(90)],
    "files": lambda: [write_edges("a.txt", EDGES[:90]), write_edges("b.txt", EDGES[90:])],
}


@pytest.fixture(scope="module")
def commands_ranks(tmp_path_factory: pytest.TempPathFactory) -> dict[int, float]:
    ranks = command_ranks(write_edges(str(tmp_path_factory.mktemp("edges") / "all.txt"), EDGES))
    assert ranks == pytest.approx(textbook_ranks(EDGES), abs=1e-6)
    return ranks


@pytest.mark.parametrize("kind", MAKERS)
def test_pagerank_has_the_commands_bits(kind: str, commands_ranks: dict[int, float]) -> None:
    assert weir.pagerank(MAKERS[kind]()).to_dict() == commands_ranks


@pytest.mark.parametrize(
    "ids",
    [
        pa.array([-5, 2, -(2**63)]),
        pa.array([2**64 - 1, 0, 7], pa.uint64()),
        pa.array([-1, 2, 3], pa.int8()),
        pa.array(["Zürich", "007", "a\tb"], pa.large_string()),
        pa.array([uuid.UUID(int=n << 100).bytes for n in (3, 1, 2)], pa.uuid()),
    ],
    ids=lambda ids: str(ids.type),
)
def test_ids_come_back_as_they_went_in(ids: Any) -> None:
    first, second, third = ids.to_pylist()
    hops = weir.bfs((ids[:2], ids[1:]), source=second, parents=True)
    assert hops.to_dict() == {first: None, second: 0, third: 1}
    assert hops.to_arrow().schema.types == [ids.type, pa.int64(), ids.type]


def test_negative_ids_are_in_the_order_of_text() -> None:
    assert list(weir.wcc([(-2, 10), (-1, 9)]).to_dict()) == [-1, -2, 10, 9]


def test_a_matrix_keeps_empty_rows_and_adds_repeats() -> None:
    sparse = importorskip("scipy.sparse")
    matrix = sparse.coo_array(([1.0, 2.0, 4.0], ([0, 0, 1], [1, 1, 3])), shape=(5, 5))
    assert weir.sssp(matrix, source=0).to_numpy().tolist() == [0, 3, np.inf, 7, np.inf]
    wide = sparse.csr_array(np.array([[0, 1, 0], [0, 0, 0]]))
    expected = {"c0": "c0", "c1": "c1", "c2": "c2", "r0": "c1", "r1": "r1"}
    assert weir.wcc(wide).to_dict() == expected
    assert not weir.load(wide).directed


def test_a_networkx_graph_keeps_direction_weights_and_lone_nodes() -> None:
    nx = importorskip("networkx")
    graph = nx.Graph([("a", "b", {"weight": 2.5}), ("b", "c")])
    graph.add_node("d")
    assert weir.sssp(graph, source="c").to_dict() == {"a": 3.5, "b": 1, "c": 0, "d": np.inf}
    with pytest.raises(TypeError, match='backend="weir"'):
        weir.load(nx.grid_2d_graph(2, 2))


@pytest.mark.parametrize("asked", [{"directed": True}, {"undirected": False}])
def test_an_undirected_source_read_as_directed_has_both_arcs(asked: dict[str, Any]) -> None:
    graph = importorskip("networkx").Graph()
    graph.add_weighted_edges_from([(1, 2, 0.5), (3, 2, 4), (3, 3, 7)])
    expected = sorted(graph.to_directed().edges(data="weight"))
    for source in (graph, weir.load(graph)):
        arcs = pa.table(weir.load(source, duplicates="keep", **asked)).to_pylist()
        assert sorted(tuple(arc.values()) for arc in arcs) == expected
    ids = pa.array([uuid.UUID(int=n).bytes for n in range(2)], pa.uuid())
    assert weir.load(weir.load((ids[:1], ids[1:]), directed=False), **asked).edges == 2


@pytest.mark.parametrize(
    "rows", [[[0, 2, 1], [2, 0, 0], [0, 0, 1]], [[0, 1, 2], [1, 2, 0]], [[0, 1], [2, 3]]]
)
def test_a_shape_that_could_mean_several_graphs_is_refused(rows: list[list[int]]) -> None:
    array = np.array(rows)
    for source in (array, rows, tuple(map(tuple, rows))):
        with pytest.raises(ValueError, match="several graphs.*list of tuples"):
            weir.load(source)
    for plain, ends in ((list(map(tuple, array)), array.T), (tuple(array), array)):
        edges = pa.table(weir.load(plain)).to_pydict()
        found = zip(edges["source"], edges["target"], strict=True)
        assert set(found) == set(zip(*ends[:2], strict=True))


def test_a_column_of_mixed_types_is_passed_over_by_columns() -> None:
    frame = importorskip("pandas").DataFrame({"note": [1, "x"], "src": [1, 2], "dst": [2, 3]})
    with pytest.raises(ValueError, match='column "note".*columns='):
        weir.load(frame)
    for columns in (("src", "dst"), (2, 3)):
        assert weir.bfs(frame, columns=columns, source=1).to_dict() == {1: 0, 2: 1, 3: 2}


def test_a_frame_is_read_by_its_own_labels_and_only_where_asked() -> None:
    pandas = importorskip("pandas")
    frame = pandas.DataFrame({0: [object(), 1], 1: [2**60 + 1, 5], 2: [5, 6]})
    hops = weir.bfs(frame, columns=(1, 2), source=2**60 + 1, parents=True, vertices=[9]).to_pandas()
    assert hops["parent"].tolist() == [2**60 + 1, 5, pandas.NA, 2**60 + 1]
    with pytest.raises(ValueError, match='column "0"'):
        weir.load(frame)


def test_several_frames_are_each_read_by_their_labels() -> None:
    pandas = importorskip("pandas")
    frames = [pandas.DataFrame([[7, 8, n + 1, n]]) for n in (1, 2)]
    assert weir.bfs(frames, columns=(3, 2), source=1).to_dict() == {1: 0, 2: 1, 3: 2}


def test_ids_that_pandas_made_reals_are_integers_and_a_series_is_a_dict() -> None:
    pandas = importorskip("pandas")
    graph = weir.load(pandas.DataFrame({"src": [1, 2], "dst": [3, None]}), skip_missing=True)
    assert graph.pagerank(personalize=pandas.Series({3: 1})).to_dict() == {1: 0, 3: 1}


def test_a_name_is_never_taken_for_a_columns_number() -> None:
    with pytest.raises(ValueError, match="give its number"):
        weir.load({"0": [1], "1": [2], "2": [3]}, columns=("1", "2"))


def test_polars_and_duckdb_read_a_result() -> None:
    components = weir.wcc([("a", "b"), ("c", "d")])
    expected = [("a", "a"), ("b", "a"), ("c", "c"), ("d", "c")]
    assert importorskip("polars").DataFrame(components).rows() == expected
    assert importorskip("duckdb").sql("from components").fetchall() == expected


def test_a_store_is_saved_opened_and_grown() -> None:
    weir.load([(1, 2)], directed=False, vertices=[7], save="old.weir").close()
    assert weir.wcc("old.weir").to_dict() == {1: 1, 2: 1, 7: 7}
    with weir.load(["old.weir", [(2, 7)]], directed=False) as grown:
        assert grown.wcc().to_dict() == {1: 1, 2: 1, 7: 1}
    with pytest.raises(ValueError, match="directed= is for importing"):
        weir.load("old.weir", directed=True)


def test_no_edges_are_an_empty_graph() -> None:
    assert weir.pagerank([]).to_dict() == {}
    assert weir.wcc([], vertices=[3]).to_dict() == {3: 3}


def test_a_generator_runs_on_the_callers_thread() -> None:
    rows = sqlite3.connect(":memory:").execute("values (1, 2), (2, 3)")  # it checks the thread
    batches = (pa.record_batch([[a], [b]], ["source", "target"]) for a, b in rows)
    reader = pa.RecordBatchReader.from_batches(pa.table(COLUMNS).schema, batches)
    assert weir.load(reader).edges == 2


def test_a_producer_that_fails_raises_its_own_exception_and_leaves_nothing() -> None:
    def batches() -> Iterator[Any]:
        yield pa.record_batch(COLUMNS)
        raise ConnectionResetError("the warehouse hung up")

    reader = pa.RecordBatchReader.from_batches(pa.table(COLUMNS).schema, batches())
    with pytest.raises(ConnectionResetError, match="hung up"):
        weir.load(reader, save="half.weir")
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        ({"source": [1, 2], "target": [2, None]}, ValueError, "target.*skip_missing=True"),
        ({"source": [1.5], "target": [2.5]}, ValueError, "source"),
        (([1, 2], [3]), ValueError, "differ in length"),
        ([(1, 2), (2, 3, 4)], ValueError, "some have a weight"),
        (np.zeros((2, 9)), ValueError, r"tuple\(array\)"),
        (1 - np.eye(3), ValueError, "adjacency matrix"),
        ({1: [2, 3], 2: [3, 1]}, TypeError, "names as keys"),
        (np.array([[1.5, 2]]), ValueError, "not all integers"),
        (7, TypeError, "cannot read a graph from int"),
        ("absent.txt", FileNotFoundError, "absent.txt"),
    ],
)
def test_a_wrong_source_is_explained(source: object, kind: type[Exception], words: str) -> None:
    with pytest.raises(kind, match=words):
        weir.load(source)
