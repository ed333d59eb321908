"""Seeded graphs, textbook answers, and the command."""

import random
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
Edges = list[tuple[int, int]]


def random_edges(vertices: int = 60, edges: int = 200, seed: int = 1) -> Edges:
    """With no repeats, and an edge at every id below `vertices`."""
    chance = random.Random(seed)
    drawn = {(chance.randrange(vertices), chance.randrange(vertices)) for _ in range(edges)}
    return sorted(drawn | {(chance.randrange(vertices), end) for end in range(vertices)})


def write_edges(path: str, edges: list[Any]) -> str:
    Path(path).write_text("".join("\t".join(map(str, edge)) + "\n" for edge in edges))
    return path


def textbook_ranks(edges: Edges) -> dict[int, float]:
    lists: dict[int, list[int]] = {end: [] for edge in edges for end in edge}
    for source, target in edges:
        lists[source].append(target)
    ranks = dict.fromkeys(lists, 1 / len(lists))
    for _ in range(150):
        stuck = sum(ranks[vertex] for vertex in lists if not lists[vertex])
        before, ranks = ranks, dict.fromkeys(lists, (0.15 + 0.85 * stuck) / len(lists))
        for source, target in edges:
            ranks[target] += 0.85 * before[source] / len(lists[source])
    return ranks


def command(*words: str, status: int = 0) -> str:
    """What it wrote to standard output, or if it is to fail, to standard error."""
    ended = subprocess.run(["weir", *words], capture_output=True, text=True, check=False)
    assert ended.returncode == status, ended.stderr
    return ended.stderr if status else ended.stdout


def command_ranks(*words: str) -> dict[int, float]:
    rows = (line.split("\t") for line in command("pagerank", *words).splitlines())
    return {int(vertex): float(rank) for vertex, rank in rows}
