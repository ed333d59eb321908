"""Runs one algorithm with igraph, Kuzu, NetworKit or SciPy, and prints its times and a summary.

usage: adapter.py LIBRARY ALGORITHM EDGES VERTICES UNDIRECTED [PASSES | SOURCE...]
       adapter.py kuzu-import EDGES VERTICES WEIGHTED DATABASE

Loading is all the work from the text to the library's graph, without loops or repeated edges, and
without directions if the algorithm ignores them.
Neither time counts importing the library, or turning its answer into the summary. Kuzu
differs: EDGES is the database that kuzu-import made, and its queries end in the summary.
"""

import heapq
import importlib
import math
import os
import random
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

DAMPING = 0.85
UNREACHED = 1e300  # the libraries use infinity or the greatest double
LEIDEN_PASSES = 2  # as weir takes


@dataclass
class Job:
    path: str
    vertices: int
    directed: bool
    algorithm: str

    @property
    def weighted(self) -> bool:
        return self.algorithm == "sssp"

    @property
    def drops_directions(self) -> bool:
        """For Leiden, two opposite arcs then weigh 2."""
        return self.directed and self.algorithm in ("kcore", "triangles", "leiden")


def read_matrix(job: Job) -> Any:
    """Each edge once, with its least weight, in SciPy's CSR form."""
    numpy = importlib.import_module("numpy")
    sparse = importlib.import_module("scipy.sparse")
    table = numpy.loadtxt(job.path, dtype=float if job.weighted else numpy.int32, ndmin=2)
    table = table[table[:, 0] != table[:, 1]]
    sources, targets = (table[:, end].astype(numpy.int32) for end in (0, 1))
    if not job.directed:
        sources, targets = numpy.minimum(sources, targets), numpy.maximum(sources, targets)
    shape = (job.vertices, job.vertices)
    if not job.weighted:
        present = numpy.ones(len(sources), bool)
        return sparse.csr_matrix((present, (sources, targets)), shape).astype(float)
    pairs = sources.astype(numpy.int64) * job.vertices + targets
    order = numpy.lexsort((table[:, 2], pairs))
    least = order[numpy.diff(pairs[order], prepend=-1) != 0]
    return sparse.csr_matrix((table[least, 2], (sources[least], targets[least])), shape)


def count_triangles(clustering: Sequence[float], degrees: Sequence[float]) -> Any:
    return [
        round(share * degree * (degree - 1) / 2)
        for share, degree in zip(clustering, degrees, strict=True)
    ]


class Igraph:
    modules = ("igraph",)

    def __init__(self, job: Job) -> None:
        graph = sys.modules["igraph"].Graph
        if job.weighted:
            with open(job.path) as lines:
                rows = [line.split() for line in lines]
            edges = [(int(row[0]), int(row[1])) for row in rows]
            self.graph = graph(job.vertices, edges, job.directed)
            self.graph.es["weight"] = [float(row[2]) for row in rows]
        else:
            self.graph = graph.Read_Edgelist(job.path, job.directed)
            self.graph.add_vertices(job.vertices - self.graph.vcount())
        self.graph.simplify(combine_edges="min")
        self.edges = self.graph.ecount()
        if job.drops_directions:
            self.graph.to_undirected("each" if job.algorithm == "leiden" else "collapse")
        random.seed(1)  # which igraph uses too

    def pagerank(self, passes: int) -> Any:
        return self.graph.pagerank(damping=DAMPING)

    def bfs(self, source: int) -> Any:
        return self.graph.distances(source, mode="out")[0]

    def sssp(self, source: int) -> Any:
        return self.graph.distances(source, weights="weight", mode="out")[0]

    def wcc(self) -> Any:
        return self.graph.connected_components(mode="weak")

    def scc(self) -> Any:
        return self.graph.connected_components(mode="strong")

    def kcore(self) -> Any:
        return self.graph.coreness()

    def degree(self) -> Any:
        return self.graph.degree(mode="out")

    def lcc(self) -> Any:
        return self.graph.transitivity_local_undirected(mode="zero")

    def triangles(self) -> Any:
        clustering = self.lcc()
        return lambda: count_triangles(clustering, self.degree())

    def leiden(self) -> Any:
        found = self.graph.community_leiden("modularity", n_iterations=LEIDEN_PASSES)
        return lambda: [self.graph.modularity(found.membership)]

    def harmonic(self) -> Any:
        return self.graph.harmonic_centrality(mode="in", normalized=False)

    def betweenness(self, *sources: int) -> Any:
        return self.graph.betweenness(sources=sources) if sources else self.graph.betweenness()

    def values(self, answer: Any) -> Any:
        if callable(answer):
            return answer()
        return getattr(answer, "membership", answer)


class Networkit:
    modules = ("networkit", "scipy.sparse")

    def __init__(self, job: Job) -> None:
        self.library = sys.modules["networkit"]
        matrix = read_matrix(job)
        self.edges, weighted = matrix.nnz, job.weighted
        if job.drops_directions:
            matrix = sys.modules["scipy.sparse"].triu(matrix + matrix.T)
            weighted = job.algorithm == "leiden"
        matrix = (matrix.T if job.algorithm == "harmonic" else matrix).tocoo()
        ends = (matrix.row.astype("uint64"), matrix.col.astype("uint64"))
        self.graph = self.library.GraphFromCoo(
            (matrix.data, ends), job.vertices, weighted, job.directed and not job.drops_directions
        )

    def pagerank(self, passes: int) -> Any:
        ranking = self.library.centrality.PageRank(self.graph, damp=DAMPING, tol=0)
        ranking.maxIterations = passes
        ranking.run()
        return ranking.scores

    def bfs(self, source: int) -> Any:
        return self.library.distance.BFS(self.graph, source, storePaths=False).run().getDistances

    def sssp(self, source: int) -> Any:
        search = self.library.distance.Dijkstra(self.graph, source, storePaths=False)
        return search.run().getDistances

    def wcc(self) -> Any:
        kinds = self.library.components
        directed = self.graph.isDirected()
        kind = kinds.WeaklyConnectedComponents if directed else kinds.ParallelConnectedComponents
        components = kind(self.graph).run()
        return lambda: components.getPartition().getVector()

    def scc(self) -> Any:
        components = self.library.components.StronglyConnectedComponents(self.graph).run()
        return lambda: components.getPartition().getVector()

    def kcore(self) -> Any:
        return self.library.centrality.CoreDecomposition(self.graph).run().scores

    def degree(self) -> Any:
        return self.library.centrality.DegreeCentrality(self.graph).run().scores

    def lcc(self) -> Any:
        clustering = self.library.centrality.LocalClusteringCoefficient(self.graph, turbo=True)
        return clustering.run().scores

    def triangles(self) -> Any:
        clustering = self.lcc()
        return lambda: count_triangles(clustering(), self.degree()())

    def leiden(self) -> Any:
        kinds = self.library.community
        found = kinds.ParallelLeiden(self.graph, iterations=LEIDEN_PASSES).run()
        return lambda: [kinds.Modularity().getQuality(found.getPartition(), self.graph)]

    def harmonic(self) -> Any:
        return self.library.centrality.HarmonicCloseness(self.graph, normalized=False).run().scores

    def values(self, answer: Any) -> Any:
        return answer()


class Scipy:
    """SciPy has no PageRank or CDLP, so this takes their passes with its sparse product."""

    modules = ("numpy", "scipy.sparse.csgraph")

    def __init__(self, job: Job) -> None:
        self.numpy, self.library = (sys.modules[name] for name in self.modules)
        self.matrix = read_matrix(job)
        self.edges = self.matrix.nnz
        if not job.directed:  # a sum of the two halves would lose edges that weigh 0
            half, join = self.matrix.tocoo(), self.numpy.concatenate
            ends = (join((half.row, half.col)), join((half.col, half.row)))
            self.matrix = type(self.matrix)((join((half.data, half.data)), ends), half.shape)
        self.directed = job.directed

    def pagerank(self, passes: int) -> Any:
        degrees = self.numpy.diff(self.matrix.indptr)
        dangling, shares = degrees == 0, DAMPING / self.numpy.maximum(degrees, 1)
        inward = self.matrix.T if self.directed else self.matrix
        ranks = self.numpy.full(len(degrees), 1 / len(degrees))
        for _ in range(passes):
            teleport = (1 - DAMPING + DAMPING * ranks[dangling].sum()) / len(degrees)
            ranks = inward @ (ranks * shares) + teleport
        return ranks

    def bfs(self, source: int) -> Any:
        return self.library.breadth_first_order(self.matrix, source)

    def sssp(self, source: int) -> Any:
        return self.library.dijkstra(self.matrix, indices=source)

    def wcc(self) -> Any:
        return self.library.connected_components(self.matrix, connection="weak")[1]

    def scc(self) -> Any:
        return self.library.connected_components(self.matrix, connection="strong")[1]

    def degree(self) -> Any:
        return self.numpy.diff(self.matrix.indptr)

    def cdlp(self, passes: int) -> Any:
        links = self.matrix + self.matrix.T if self.directed else self.matrix
        count, linked = links.shape[0], self.numpy.diff(links.indptr) > 0
        labels, rows = self.numpy.arange(count), self.numpy.arange(count + 1)
        for _ in range(passes):
            votes = links @ type(links)((self.numpy.ones(count), labels, rows), links.shape)
            merits = votes.indices - votes.data.astype("int64") * count  # ties go to the least
            labels = labels.copy()
            labels[linked] = self.numpy.minimum.reduceat(merits, votes.indptr[:-1][linked]) % count
        return labels

    def values(self, answer: Any) -> Any:
        if not isinstance(answer, tuple):
            return answer.tolist()
        order, parents = (part.tolist() for part in answer)
        hops = [UNREACHED] * len(parents)
        for vertex in order:
            hops[vertex] = hops[parents[vertex]] + 1 if parents[vertex] >= 0 else 0
        return hops


class Kuzu:
    """Loading scans the edges both ways, so that a query finds them in the buffer pool."""

    modules = ("kuzu",)
    MOST_ROUNDS = 65534  # it counts them in 16 bits

    def __init__(self, job: Job) -> None:
        self.connection = self.connect(job.path)
        self.ask("CALL project_graph('graph', ['Vertex'], ['Arc'])")
        self.ask(f"CALL var_length_extend_max_depth={self.MOST_ROUNDS}")
        weight = ", sum(e.weight)" if job.weighted else ""
        for arrow in ("-[e:Arc]->", "<-[e:Arc]-"):
            hint = "HINT (a JOIN e) JOIN b"
            self.ask(f"MATCH (a:Vertex){arrow}(b:Vertex) {hint} RETURN sum(b.id){weight}")

    @staticmethod
    def connect(path: str) -> Any:
        kuzu, threads = sys.modules["kuzu"], int(os.environ["OMP_NUM_THREADS"])
        return kuzu.Connection(kuzu.Database(path, max_num_threads=threads))

    def ask(self, query: str) -> Any:
        return list(self.connection.execute(query))

    def pagerank(self, passes: int) -> Any:
        # It takes one pass fewer than maxIterations.
        call = f"CALL page_rank('graph', maxIterations := {passes + 1}, tolerance := 0.0)"
        top = self.ask(f"{call} RETURN node.id, rank ORDER BY rank DESC LIMIT 10")
        return [("rank", *row) for row in top]

    def search(self, source: int, way: str, distance: str) -> Any:
        [(others, total)] = self.ask(
            f"MATCH (a:Vertex)-[e:Arc* {way} 1..{self.MOST_ROUNDS}]->(b:Vertex) "
            f"WHERE a.id = {source} RETURN count(*), sum({distance})"
        )
        return [("reached", others + 1), ("total", total or 0)]

    def bfs(self, source: int) -> Any:
        return self.search(source, "SHORTEST", "length(e)")

    def sssp(self, source: int) -> Any:
        return self.search(source, "WSHORTEST(weight)", "cost(e)")

    def wcc(self) -> Any:
        [(count, largest)] = self.ask(
            f"CALL weakly_connected_components('graph', maxIterations := {self.MOST_ROUNDS}) "
            "WITH group_id, count(*) AS members RETURN count(*), max(members)"
        )
        return [("components", count), ("largest", largest)]


def import_to_kuzu(edges: str, vertices: str, weighted: str, database: str) -> None:
    require("kuzu", Kuzu.modules)
    connection = Kuzu.connect(database)
    weight = ", weight DOUBLE" if weighted == "1" else ""
    connection.execute("CREATE NODE TABLE Vertex(id INT64 PRIMARY KEY)")
    connection.execute(f"CREATE REL TABLE Arc(FROM Vertex TO Vertex{weight})")
    connection.execute(f"COPY Vertex FROM (UNWIND range(0, {int(vertices) - 1}) AS id RETURN id)")

    def copy(path: str) -> None:
        with open(path) as lines:
            delimiter = "\t" if "\t" in lines.readline() else " "
        options = f"file_format='csv', header=false, auto_detect=false, delim='{delimiter}'"
        connection.execute(f"COPY Arc FROM {path!r} ({options})")

    try:
        copy(edges)
    except RuntimeError:  # it reads only one delimiter, and a user's file may mix its blanks
        tidy = Path(f"{database}.tsv")
        with open(edges) as lines, tidy.open("w") as output:
            output.writelines("\t".join(line.split()) + "\n" for line in lines)
        copy(str(tidy))
        tidy.unlink()
    connection.execute("CHECKPOINT")


def summarize(algorithm: str, values: Sequence[float]) -> None:
    if algorithm == "pagerank":
        for vertex in heapq.nlargest(10, range(len(values)), key=values.__getitem__):
            print("rank", vertex, values[vertex])
    elif algorithm in ("wcc", "scc", "cdlp"):
        sizes = Counter(values)
        print("components", len(sizes))
        print("largest", max(sizes.values()))
    elif algorithm == "leiden":
        print("modularity", max(values[0], 0))
    elif algorithm in ("bfs", "sssp"):
        reached = [value for value in values if value < UNREACHED]
        print("reached", len(reached))
        print("total", sum(reached))
    else:
        print("total", math.fsum(values))
        print("norm", math.sqrt(math.fsum(value * value for value in values)))


def require(name: str, modules: Sequence[str]) -> None:
    try:
        for module in modules:
            importlib.import_module(module)
    except ModuleNotFoundError as missing:
        sys.exit(f"{sys.executable} has no {missing.name}: install it, or use --peer {name}=PYTHON")


def main(name: str, algorithm: str, path: str, vertices: str, undirected: str, *rest: str) -> None:
    kind: Any = {"igraph": Igraph, "kuzu": Kuzu, "networkit": Networkit, "scipy": Scipy}[name]
    require(name, kind.modules)
    if kind is Igraph:
        sys.modules["igraph"].Graph()  # its first graph imports NumPy
    start = time.perf_counter()
    library = kind(Job(path, int(vertices), undirected == "0", algorithm))
    loaded = time.perf_counter()
    answer = getattr(library, algorithm)(*map(int, rest))
    print("seconds", time.perf_counter() - loaded)
    print("load_seconds", loaded - start)
    if kind is Kuzu:
        for line in answer:
            print(*line)
    else:
        print("edges", library.edges)
        summarize(algorithm, library.values(answer))


if __name__ == "__main__":
    if sys.argv[1] == "kuzu-import":
        import_to_kuzu(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
