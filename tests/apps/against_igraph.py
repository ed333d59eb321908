"""usage: against_igraph.py MOST_STEPS FILE [IMPORT OPTION]...

Runs `weir` on a graph, with a roomy budget and with the least, and compares its answers with
igraph's. It prints a line for each, and fails at the first that differs. Betweenness is left out
if the vertices times the edges are more than MOST_STEPS.
"""

import json
import math
import random
import re
import statistics
import subprocess
import sys
from typing import Any, Sequence

import igraph

STORE = "graph.weir"


def weir(*words: str) -> "subprocess.CompletedProcess[str]":
    ended = subprocess.run(["weir", *words], capture_output=True, text=True, check=False)
    assert ended.returncode == 0, f"weir {' '.join(words)}: {ended.stderr}"
    return ended


def read_graph(info: Any) -> Any:
    """Matrix Market numbers the vertices as a result's rows do."""
    lines = weir("export", STORE, "--format", "mtx").stdout.splitlines()
    rows = [line.split() for line in lines if not line.startswith("%")][1:]
    edges = [(int(row[0]) - 1, int(row[1]) - 1) for row in rows]
    graph = igraph.Graph(info["vertices"], edges, info["directed"])
    if info["weighted"]:
        graph.es["weight"] = [float(row[2]) for row in rows]
    return graph


def answer(info: Any, command: str) -> tuple[list[str], list[str]]:
    """The ids and the values, which must be the same bytes in the least budget."""
    words = [*command.split(), STORE, "--device", "cpu"]
    text = weir(*words, "--memory", "1G").stdout
    least = str(info["memory"][words[0]]["least"])
    tight = weir(*words, "--memory", least, "--stats", "stats.json").stdout
    assert tight == text, f"{command} differs in the least budget"
    with open("stats.json") as stats:
        print(
            command, "(on disk)" if json.load(stats)["bytes_written"] else "(in memory)", end=": "
        )
    rows = [line.split("\t") for line in text.splitlines()]
    return [row[0] for row in rows], [row[1] for row in rows]


def check_values(info: Any, command: str, expected: Sequence[float]) -> None:
    ids, values = answer(info, command)
    for name, value, wanted in zip(ids, values, expected, strict=True):
        same = math.isclose(float(value), wanted, rel_tol=1e-9, abs_tol=1e-9)
        assert same, f"{command} gives {value} for {name}, and igraph {wanted}"
    print("equal")


def find_groups(info: Any, command: str) -> list[int]:
    """The position of the vertex that names each one's group."""
    ids, labels = answer(info, command)
    positions = {name: position for position, name in enumerate(ids)}
    return [positions[label] for label in labels]


def by_first_member(membership: Sequence[int]) -> list[int]:
    firsts: dict[int, int] = {}
    return [firsts.setdefault(group, vertex) for vertex, group in enumerate(membership)]


def check_leiden(info: Any, graph: Any, weights: str | None) -> None:
    """igraph's modularity depends on chance, so this takes the median of a few runs."""
    found = find_groups(info, "leiden --weighted" if weights else "leiden")
    inside = graph.copy()
    inside.delete_edges(
        [n for n, (a, b) in enumerate(graph.get_edgelist()) if found[a] != found[b]]
    )
    assert by_first_member(inside.components().membership) == found, "a community is in pieces"
    runs = (graph.community_leiden("modularity", weights).membership for _ in range(3))
    theirs = statistics.median(graph.modularity(run, weights) for run in runs)
    ours = graph.modularity(found, weights)
    print(f"connected; modularity {ours:.4f}, igraph's {theirs:.4f}")
    assert ours >= 0.99 * theirs


def check_harmonic(info: Any, graph: Any) -> None:
    """The errors of one run go together, so the stated one is met only on average over seeds."""
    sample = random.sample(range(graph.vcount()), min(graph.vcount(), 100))
    exact = graph.harmonic_centrality(sample, mode="in", normalized=False)
    others = [weir("harmonic", STORE, "--device", "cpu", "--seed", seed) for seed in "123"]
    runs = [answer(info, "harmonic")[1]]
    runs += [[line.split("\t")[1] for line in other.stdout.splitlines()] for other in others]
    pairs = [
        (float(run[vertex]), truth)
        for run in runs
        for vertex, truth in zip(sample, exact, strict=True)
    ]
    assert all(found == 0 for found, truth in pairs if truth == 0)
    error = math.sqrt(statistics.fmean((found / truth - 1) ** 2 for found, truth in pairs if truth))
    stated = float(re.findall(r"error of (?:up to )?([0-9.]+)%", others[0].stderr)[0]) / 100
    print(f"error {error:.1%}, stated {stated:.1%}")
    assert error <= 1.5 * stated


def main(most_steps: str, *importing: str) -> None:
    random.seed(1)
    weir("import", *importing, "--duplicates", "min", "-o", STORE)
    info = json.loads(weir("info", STORE, "--json").stdout)
    graph = read_graph(info)
    undirected = graph.copy()
    undirected.to_undirected("each")
    simple = undirected.copy().simplify()

    for direction, mode in [("out", "out"), ("in", "in"), ("both", "all")]:
        check_values(info, f"degree --direction {direction}", graph.degree(mode=mode))
    if info["weighted"]:
        check_values(info, "degree --weighted", graph.strength(mode="out", weights="weight"))
    assert find_groups(info, "scc") == by_first_member(graph.components().membership), "scc differs"
    print("equal")
    check_values(info, "kcore", simple.coreness())
    triangles = [0] * graph.vcount()
    for triangle in simple.list_triangles():
        for vertex in triangle:
            triangles[vertex] += 1
    check_values(info, "triangles", triangles)
    if not info["directed"]:  # Graphalytics counts arcs where igraph counts edges
        check_values(info, "lcc", simple.transitivity_local_undirected(mode="zero"))
    if graph.vcount() * graph.ecount() <= float(most_steps):
        check_values(info, "betweenness", graph.betweenness())
    check_leiden(info, undirected, None)
    if info["weighted"] and min(graph.es["weight"]) >= 0:
        check_leiden(info, undirected, "weight")
    check_harmonic(info, graph)


if __name__ == "__main__":
    main(*sys.argv[1:])
