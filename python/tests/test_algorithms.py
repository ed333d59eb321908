"""Keywords, results and messages."""

import inspect
import math
import os
import re
from pathlib import Path
from typing import Any

import pyarrow
import pytest
from support import command, random_edges, write_edges

import weir
from weir._messages import with_keywords

EDGES = [(*edge, 1 + sum(edge) % 7) for edge in random_edges()]
ROADS = [("a", "b", 1.5), ("b", "c", 2), ("a", "c", 9), ("d", "a", 1)]


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("pagerank", {"damping": 0, "iterations": 2}, "--damping 0 --iterations 2"),
        ("pagerank", {"weighted": True, "precision": "f32"}, "--weighted --precision f32"),
        ("pagerank", {"personalize": {3: 1, 5: 2}, "top": 4}, "--personalize seeds.txt --top 4"),
        ("pagerank", {"personalize": "seeds.txt"}, "--personalize seeds.txt"),
        (
            "bfs",
            {"source": 3, "direction": "in", "parents": True},
            "--source 3 --direction in --parents",
        ),
        (
            "sssp",
            {"source": 3, "target": 9, "min_weight": 2},
            "--source 3 --target 9 --min-weight 2",
        ),
        ("bfs", {"source": [3, 5], "within": 0}, "--source 3 --source 5 --within 0"),
        ("sssp", {"sources": "seeds.txt", "nearest": True}, "--sources seeds.txt --nearest"),
        ("sssp", {"sources": {3, 5}, "within": 4, "top": 3}, "--sources seeds.txt --top 3"),
        ("sssp", {"pairs": [(3, 1), (5, 2)]}, "--pairs seeds.txt"),
        ("bfs", {"pairs": "seeds.txt", "direction": "in"}, "--pairs seeds.txt --direction in"),
        ("degree", {"direction": "in", "weighted": True}, "--direction in --weighted"),
        ("harmonic", {"registers": 24, "seed": 3}, "--registers 24 --seed 3"),
        ("betweenness", {"samples": 5, "seed": 3}, "--samples 5 --seed 3"),
        ("wcc", {"labels": "seeds.txt", "memory": "32M"}, "--labels seeds.txt"),
        ("scc", {"reverse": True, "columns": (1, 2)}, "--reverse"),
        ("cdlp", {"iterations": 3}, "--iterations 3"),
        (
            "leiden",
            {"resolution": 2.5, "weighted": True, "seed": 4},
            "--resolution 2.5 --weighted --seed 4",
        ),
        ("kcore", {"directed": False, "order": "input", "threads": 1}, "--undirected"),
    ],
)
def test_keywords_do_what_the_commands_options_do(name: str, options: Any, flags: str) -> None:
    write_edges("edges.txt", [*EDGES, EDGES[0]])
    write_edges("seeds.txt", [(3, 1), (5, 2)])
    getattr(weir, name)("edges.txt", **options).write("out.tsv")
    assert Path("out.tsv").read_text() == command(name, "edges.txt", *flags.split())


@pytest.mark.parametrize("name", weir.algorithms)
def test_every_option_of_the_command_is_a_keyword(name: str) -> None:
    flags = set(re.findall(r"^ +(?:-\w, )?--([a-z-]+)", command(name, "--help"), re.MULTILINE))
    keywords = {
        word.replace("_", "-") for word in inspect.signature(getattr(weir, name)).parameters
    }
    assert flags ^ keywords == {"graph", "help", "stats", "energy"}
    assert "--" not in getattr(weir.Graph, name).__doc__


def test_searches_have_columns_for_sources_and_pairs() -> None:
    with weir.load(ROADS) as graph:
        nearest = graph.sssp(sources=["b", "a"], nearest=True)
        assert nearest.to_arrow().to_pydict() == {
            "id": ["a", "b", "c", "d"],
            "distance": [0, 0, 2, math.inf],
            "source": ["a", "b", "b", None],
        }
        near = graph.sssp(source="d", within=2.5)
        assert list(near.to_dict().items()) == [("a", 1), ("b", 2.5), ("d", 0)]
        assert list(near.top(9).to_dict()) == ["d", "a", "b"]
        assert graph.bfs(sources=near, within=0).to_dict() == {"a": 0, "b": 0, "d": 0}
        hops = graph.bfs(pairs=zip("dcd", "cdc", strict=True))
        columns = {"source": ["d", "c", "d"], "target": ["c", "d", "c"], "hops": [2, None, 2]}
        assert hops.to_arrow().to_pydict() == columns and "The pairs, 3 rows" in repr(hops)
        assert graph.sssp(pairs=hops).to_dict() == {("d", "c"): 4.5, ("c", "d"): math.inf}
        assert len(graph.bfs(pairs=[])) == 0
        with pytest.raises(TypeError, match="zip"):
            graph.bfs(pairs=("ab", "cd"))
        with pytest.raises(ValueError, match="'ab' is not one"):
            graph.bfs(pairs=["ab"])
        with pytest.raises(KeyError, match="the target 'z'"):
            graph.bfs(pairs=[("a", "z")])
        with pytest.raises(ValueError, match="pairs= and top="):
            graph.bfs(pairs=[], top=1)


def test_a_result_is_taken_in_every_form() -> None:
    with weir.load(ROADS) as graph:
        hops, path = graph.bfs(source="a"), graph.sssp(source="d", target="c")
    assert (len(hops), hops.column) == (4, "hops")
    assert hops.to_dict() == {"a": 0, "b": 1, "c": 1, "d": None}
    assert hops.to_numpy().tolist() == [0, 1, 1, math.inf]
    assert hops.top(2).to_arrow().to_pydict() == {"id": ["a", "b"], "hops": [0, 1]}
    assert list(path.to_dict().items()) == [("d", 0), ("a", 1), ("b", 2.5), ("c", 4.5)]


def test_graphs_and_results_are_shown_readably() -> None:
    graph = weir.load([("<a>", "b\x1b", 2), ("c", "b\x1b", 1)])
    assert repr(graph).endswith(": 3 vertices, 2 edges, directed, weighted>")
    distances = graph.sssp(source="<a>")
    assert repr(distances).splitlines() == [
        "SSSP of 3 vertices, 2 reached. The nearest:",
        "id       distance",
        "<a>      0",
        r"'b\x1b'  2",
    ]
    assert "<td>&lt;a&gt;</td>" in distances._repr_html_()


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"dampin": 0.5}, TypeError, "did you mean 'damping'"),
        ({"source": "a"}, TypeError, "unexpected keyword argument 'source'"),
        ({"damping": -1}, ValueError, "damping="),
        ({"damping": 2}, ValueError, "damping"),
        ({"tolerance": 0}, ValueError, "above 0"),
        ({"threads": 2**40}, ValueError, "too large"),
        ({"weighted": "no"}, TypeError, "True or False"),
        ({"memory": "lots"}, ValueError, "512M"),
        ({"duplicates": "mean"}, ValueError, "'sum'"),
        ({"iterations": 3, "tolerance": 0.1}, ValueError, "together"),
        ({"personalize": ["z"]}, KeyError, "'z' is not in the graph"),
        ({"memory": "1M"}, MemoryError, "raise memory="),
        ({"max_iterations": 1}, weir.ConvergenceError, "raise max_iterations= or tolerance="),
        ({"output": "ranks.json"}, ValueError, "named like"),
    ],
)
def test_failures_are_ordinary_exceptions(options: Any, kind: type[Exception], words: str) -> None:
    with pytest.raises(kind, match=words):
        weir.pagerank(ROADS, **options)


def test_messages_name_keywords() -> None:
    for flags, keywords in {
        "(give --directed or --undirected)": "(give directed=True or directed=False)",
        "(--columns 1,3 reads them so)": "(columns=(1, 3) reads them so)",
        "give --format adjacency, or --skip-lines 1.": 'give format="adjacency", or skip_lines=1.',
        "(--member chooses another)": "(member= chooses another)",
        "a--top.csv (iconv --list names them)": "a--top.csv (iconv --list names them)",
    }.items():
        assert with_keywords(flags) == keywords


def test_a_warning_points_at_the_callers_line() -> None:
    graph = weir.load([(1, 2)], vertices=[3])
    with pytest.warns(weir.WeirWarning, match="save_vertices=") as caught:
        graph.export("edges.txt")
    assert caught[0].filename == __file__
    graph.export("edges.txt", save_vertices="ids.txt")
    assert weir.load("edges.txt", vertices="ids.txt").vertices == 3


def test_weighted_pagerank_refuses_repeats_that_were_merged_unasked() -> None:
    with pytest.raises(ValueError, match='duplicates="sum"'):
        weir.load([*ROADS, ("a", "b", 7)]).pagerank(weighted=True)


def test_csv_by_name_alone_never_changes_an_id() -> None:
    components = weir.wcc([("=1", "b")])
    with pytest.raises(ValueError, match="csv-exact"):
        components.write("out.csv")
    assert os.listdir() == []
    components.write("out.csv", output_format="csv-exact")
    assert Path("out.csv").read_text().splitlines() == ["id,component", "=1,=1", "b,=1"]


def test_a_finished_run_removes_its_checkpoint() -> None:
    with pytest.raises(weir.ConvergenceError):
        weir.pagerank(EDGES, checkpoint="saved", checkpoint_every=1e-9, max_iterations=3)
    assert os.listdir("saved") == ["checkpoint"]
    assert weir.pagerank(EDGES, checkpoint="saved").to_dict() == weir.pagerank(EDGES).to_dict()
    assert os.listdir("saved") == []


def test_a_report_has_the_rows_and_their_labels_and_harms_no_input() -> None:
    Path("names.tsv").write_text("b\t<Bee>\n")
    weir.sssp(ROADS, source="a", labels="names.tsv", report="page.html")
    words = " ".join(re.sub("<[^>]*>", " ", Path("page.html").read_text()).split())
    assert "sssp(source=&#39;a&#39;, labels=&#39;names.tsv&#39;" in words
    assert "unreached 1 (25.0%)" in words
    assert words.endswith("id distance label a 0 b 1.5 &lt;Bee&gt; c 3.5")
    with pytest.raises(ValueError, match="is an input"):
        weir.wcc(ROADS, labels="names.tsv", report="names.tsv")
    with pytest.raises(ValueError, match="writes HTML"):
        weir.wcc(ROADS, report="page.csv")


def test_a_subgraph_keeps_what_any_kind_of_list_names() -> None:
    def edges(graph: weir.Graph) -> list[tuple[Any, ...]]:
        return sorted(tuple(row.values()) for row in pyarrow.table(graph).to_pylist())

    Path("keep.txt").write_text("b\na\n")
    graph = weir.load(ROADS)
    near, foreign = graph.sssp(source="a").top(2), weir.sssp(ROADS, source="a", top=2)
    column = near.to_arrow()["id"]
    for keep in (near, foreign, "keep.txt", ["b", "a", "b"], {"a", "b"}, column, near.to_arrow()):
        assert edges(graph.subgraph(keep)) == [("a", "b", 1.5)]
    assert graph.subgraph([]).vertices == 0
    assert graph.subgraph(largest="scc").wcc().to_dict() == {"a": "a"}
    graph.subgraph(largest="wcc", save="all.weir", order="input")
    assert edges(weir.load("all.weir")) == sorted(ROADS)
    with pytest.raises(KeyError, match="'z' is not in the graph"):
        graph.subgraph(["a", "z"])
    with pytest.raises(TypeError, match="keep= or largest="):
        graph.subgraph()
    with pytest.raises(ValueError, match="keep.txt"):
        graph.subgraph("keep.txt", save="keep.txt")


def test_any_table_lists_vertices_and_none_is_misread() -> None:
    graph, trips = weir.load([(0, 1), (1, 2)]), {"target": [2], "source": [0]}
    for table in (trips, pyarrow.table(trips), pyarrow.table(trips).to_reader()):
        assert graph.bfs(pairs=table).to_dict() == {(0, 2): 2}
    assert graph.bfs(sources={"id": [2]}, within=1).to_dict() == {2: 0}
    assert graph.bfs(source=graph.degree().top(1), within=1).to_dict() == {0: 0, 1: 1}
    with pytest.raises(ValueError, match="'source' and 'target'"):
        graph.bfs(pairs=pyarrow.table({"to": [2], "from": [0]}))
    with pytest.raises(TypeError, match="mask"):
        graph.subgraph([False, True, True])
    with pytest.raises(ValueError, match="not a result for pairs"):
        graph.subgraph(graph.bfs(pairs=trips))


def test_a_subgraph_keeps_the_type_of_ids() -> None:
    ends = {"source": [1, 2, -3], "target": [2, -3, 4]}
    table = pyarrow.table({name: pyarrow.array(ids, "int16") for name, ids in ends.items()})
    degrees = weir.load(table).subgraph([-3, 2]).degree()
    assert degrees.to_arrow()["id"].type == pyarrow.int16()
    assert degrees.to_dict() == {-3: 0, 2: 1}
