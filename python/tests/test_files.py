"""Parquet and Arrow files, from Python and from the command that pip installs."""

import os
import re
import signal
import subprocess
import sys
import uuid
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq
import pytest
from support import command, command_ranks, random_edges, write_edges

import weir

EDGES = random_edges()
TABLE = pa.table(list(map(list, zip(*EDGES, strict=True))), ["source", "target"])


def damage(path: str, column: int) -> None:
    chunk = pq.read_metadata(path).row_group(0).column(column)
    with open(path, "r+b") as file:
        file.seek(chunk.data_page_offset)
        file.write(b"\xff" * 8)


def test_parts_partitions_and_arrow_files_give_the_answers_of_text() -> None:
    expected = command_ranks(write_edges("edges.txt", EDGES))
    days = TABLE.append_column("day", [[row % 3 for row in range(len(EDGES))]])
    pq.write_to_dataset(days, "hive", ["day"], row_group_size=50)
    Path("hive/_SUCCESS").touch()
    feather.write_feather(TABLE, "edges.feather", chunksize=100)
    with pa.ipc.new_stream("edges.arrows", TABLE.schema) as stream:
        stream.write_table(TABLE)
    assert command_ranks("hive/") == expected
    for source in ("hive", Path("edges.feather"), "edges.arrows"):
        assert weir.pagerank(source).to_dict() == expected


@pytest.mark.parametrize("ids", [[7, 8, 2**63], ["id", 'a,"b"\nc\\', "#c"]])
def test_lists_of_vertices_may_be_parquet_or_arrow(ids: list[int | str]) -> None:
    first, second, third = ids
    column = pa.array(ids, pa.uint64() if first == 7 else pa.string())
    graph = weir.load((column[:2], column[1:]))
    pq.write_table(pa.table({"id": column[1:2]}), "one.parquet")
    assert graph.bfs(sources="one.parquet", within=1).to_dict() == {second: 0, third: 1}
    graph.bfs(source=first, within=1, output="near.arrow")
    assert graph.subgraph("near.arrow").degree().to_dict() == {first: 1, second: 0}

    trips = {"to": column[::-1], "stops": [[1], [], None], "from": column.dictionary_encode()}
    pq.write_table(pa.table(trips), "trips.parquet", row_group_size=2)
    hops = {(first, third): 2, (second, second): 0, (third, first): None}
    assert graph.bfs(pairs="trips.parquet").to_dict() == hops

    nodes = {"weight": [0.25, 0.75], "label": ["x, y", "z"], "id": column[:2]}
    pq.write_table(pa.table(nodes), "nodes.parquet")
    ranks = graph.pagerank(personalize="nodes.parquet", labels="nodes.parquet")
    assert ranks.to_dict() == graph.pagerank(personalize={first: 1, second: 3}).to_dict()
    labels = dict(zip(ranks.to_dict(), ranks.to_arrow()["label"].to_pylist(), strict=True))
    assert labels == {first: "x, y", second: "z", third: None}
    with pytest.raises(KeyError, match="near.arrow:2"):
        weir.bfs([(1, 2)], sources="near.arrow")


def test_only_the_needed_columns_are_read_and_damage_is_named() -> None:
    pq.write_table(TABLE.append_column("embedding", [[[0.5]] * len(EDGES)]), "edges.parquet")
    damage("edges.parquet", 2)
    assert weir.load("edges.parquet").edges == len(EDGES)
    damage("edges.parquet", 1)
    said = command("import", "edges.parquet", "-o", "edges.weir", status=1)
    assert "edges.parquet" in said and 'column "target"' in said and "Traceback" not in said
    Path("cut.parquet").write_bytes(Path("edges.parquet").read_bytes()[:-20])
    with pytest.raises(ValueError, match="cut.parquet"):
        weir.load("cut.parquet", save="edges.weir")
    assert sorted(os.listdir()) == ["cut.parquet", "edges.parquet"]


@pytest.mark.parametrize("group_rows", [100, 5000])
def test_the_ends_are_found_in_a_wide_file(group_rows: int) -> None:
    notes = {f"note_{letter}": ["x"] * 3000 for letter in "cefghkmnpqz"}
    table = pa.table({"source": range(3000), "target": range(1, 3001), **notes})
    pq.write_table(table, "wide.parquet", row_group_size=group_rows)
    assert weir.bfs("wide.parquet", source=2990).top(20).to_numpy().tolist() == list(range(11))


def test_parts_with_different_columns_are_refused() -> None:
    os.mkdir("parts")
    pq.write_table(TABLE, "parts/part-0.parquet")
    pq.write_table(TABLE.rename_columns(["source", "other"]), "parts/part-1.parquet")
    with pytest.raises(ValueError, match="part-1.parquet"):
        weir.load("parts")


@pytest.mark.parametrize(("log", "title"), [("_delta_log", "Delta Lake"), (".hoodie", "Hudi")])
def test_a_table_that_keeps_deleted_files_is_refused(log: str, title: str) -> None:
    os.makedirs(f"table/{log}")
    pq.write_table(TABLE, "table/part-0.parquet")
    with pytest.raises(ValueError, match=f"a {title} table.*Arrow stream"):
        weir.load("table")
    assert f"a {title} table" in command("wcc", "table/", status=1)


def test_components_join_back_in_duckdb_with_every_row() -> None:
    duckdb = pytest.importorskip("duckdb")
    duckdb.sql("""
        copy (select md5(i::text)::uuid id_l, md5((i // 4 * 4)::text)::uuid id_r, i % 2 part
              from range(1000) t(i)) to 'pairs' (format parquet, partition_by part)""")
    command("wcc", "pairs/", "-o", "components.parquet")
    joined = duckdb.sql("""
        select count(*), count(distinct l.component), typeof(min(l.id)) from 'pairs/*/*.parquet'
        join 'components.parquet' l on l.id = id_l
        join 'components.parquet' r on r.id = id_r and r.component = l.component""")
    assert joined.fetchall() == [(1000, 250, "UUID")]


@pytest.mark.parametrize("name", ["out.parquet", "out.arrow"])
def test_results_and_exports_are_read_back_the_same(name: str) -> None:
    read = pq.read_table if name.endswith("parquet") else feather.read_table
    ids = pa.array([uuid.UUID(int=n).bytes for n in range(3)], pa.uuid())
    with weir.load((ids[:2], ids[1:], [0.5, 2]), directed=False) as graph:
        distances = graph.sssp(source=uuid.UUID(int=2), output=name)
        assert read(name) == distances.to_arrow()
        graph.export(name)
    assert weir.sssp(name, source=uuid.UUID(int=2)).to_numpy().tolist() == [2.5, 2, 0]


def test_a_full_disk_is_the_systems_error() -> None:
    with pytest.raises(OSError, match="No space"):
        weir.wcc(EDGES).write("/dev/full", output_format="parquet")


HARMS: dict[str, Callable[[], object]] = {
    "output": lambda: weir.wcc("e.parquet", output="e.parquet"),
    "write": lambda: weir.wcc("x.csv").write("x.csv"),
    "method": lambda: weir.load("e.parquet").wcc(output="e.parquet"),
    "top": lambda: weir.load("e.parquet").wcc().top(1).write("e.parquet"),
    "export": lambda: weir.load("x.csv").export("x.csv"),
    "save_vertices": lambda: weir.load("x.csv").export("new.csv", save_vertices="x.csv"),
    "labels": lambda: weir.wcc("x.csv", labels="list.tsv").top(1).write("list.tsv"),
    "seeds": lambda: weir.load("x.csv").pagerank(personalize="list.tsv").write("list.tsv"),
    "vertices": lambda: weir.wcc("x.csv", vertices=[Path("list.tsv")]).write("list.tsv"),
    "graph": lambda: weir.wcc([weir.load("x.csv"), [(5, 6)]]).write("x.csv"),
    "folder": lambda: weir.wcc("h").write("h/out.parquet"),
    "save": lambda: weir.load(weir.load("h"), save="h/out.weir"),
    "checkpoint": lambda: weir.pagerank("h", checkpoint="h/kept"),
}


@pytest.mark.parametrize("harm", HARMS)
def test_an_output_never_harms_an_input(harm: str) -> None:
    def contents() -> dict[Path, object]:
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    os.mkdir("h")
    for name in ("e.parquet", "h/part-0.parquet"):
        pq.write_table(TABLE, name)
    Path("x.csv").write_text("source,target\n1,2\n")
    Path("list.tsv").write_text("1\t7\n")
    before = contents()
    with pytest.raises(ValueError, match="an input|the input folder"):
        HARMS[harm]()
    assert contents() == before


def test_an_input_is_still_known_after_a_change_of_folder() -> None:
    components = weir.wcc(write_edges("edges.txt", [(1, 2)]))
    os.mkdir("other")
    os.chdir("other")
    for _ in range(2):
        components.write("edges.txt")
    with pytest.raises(ValueError, match="an input"):
        components.write("../edges.txt")


def test_the_command_loads_pyarrow_only_when_it_is_needed() -> None:
    script = (
        "import sys; sys.modules['pyarrow'] = None; from weir._command import main; exit(main())"
    )
    line = [sys.executable, "-c", script, "wcc", write_edges("edges.txt", EDGES), "-o"]
    assert subprocess.run([*line, "out.tsv"], capture_output=True, check=False).returncode == 0
    ended = subprocess.run([*line, "out.parquet"], capture_output=True, text=True, check=False)
    assert ended.returncode == 1 and "pip install pyarrow" in ended.stderr
    assert not Path("out.parquet").exists()


def test_the_command_ends_by_ctrl_c_without_a_word() -> None:
    line = ["weir", "generate", "uniform", "--scale", "18"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        assert running.stdout and running.stdout.read(1)
        running.send_signal(signal.SIGINT)
        assert running.communicate()[1] == b""
    assert running.returncode == -signal.SIGINT


def test_the_benchmark_starts_the_command_and_not_python() -> None:
    words = ["--algorithm", "wcc", "--runs", "1", "--device", "cpu", "--json"]
    report = command("bench", write_edges("edges.txt", EDGES), *words)
    assert set(re.findall(r'"status": *"([^"]*)"', report)) == {"ok"}
