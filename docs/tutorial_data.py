"""Writes the tutorial's small made-up files to the current folder, the same every time."""

import gzip
import itertools
import math
import random
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

chance = random.Random(2)


def below(bound: int) -> int:
    return int(chance.random() * bound)  # only random() is the same in every Python


def words(starts: str, ends: str) -> list[str]:
    return [start + end for start, end in itertools.product(starts.split(), ends.split())]


def make_customers() -> None:
    """Each customer has a few records, whose pairs score well. Chance pairs score less."""
    ids: list[bytes] = []
    pairs = []
    for _ in range(2000):
        first = len(ids)
        for _ in range(1 + int(chance.expovariate(0.7))):
            ids.append(uuid.UUID(bytes=bytes(below(256) for _ in range(16)), version=4).bytes)
        for later in range(first + 1, len(ids)):
            pairs.append((ids[first + below(later - first)], ids[later], 0.9 + below(100) / 1000))
    pairs += [(ids[below(len(ids))], ids[below(len(ids))], below(80) / 100) for _ in range(3000)]
    records = {"id": pa.array(ids, pa.uuid()), "spend": [below(500) for _ in ids]}
    pq.write_table(pa.table(records), "records.parquet")
    for day in range(3):
        left, right, scores = zip(*pairs[day::3], strict=True)
        part = {"id_l": pa.array(left, pa.uuid()), "id_r": pa.array(right, pa.uuid())}
        Path(f"pairs/day={day + 1}").mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({**part, "score": scores}), f"pairs/day={day + 1}/part-0.parquet")


def make_crawl() -> None:
    """A host links to its neighbours in the list, and to hosts that have many links already."""
    topics = words("bird boat book cake chess code film fish maps moss", "club news shop wiki zone")
    hosts = [f"{topic}{number}.example" for topic in topics for number in range(100)]
    links = [(0, 1)]
    for _ in range(8 * len(hosts)):
        host = below(len(hosts))
        near = (host + 1 + below(40)) % len(hosts)
        links.append((host, links[below(len(links))][1] if chance.random() < 0.6 else near))
    with gzip.open("links.txt.gz", "wt") as file:
        file.writelines(f"{source}\t{target}\n" for source, target in links)
    Path("hosts.tsv").write_text("".join(f"{n}\t{host}\n" for n, host in enumerate(hosts)))


def make_roads() -> None:
    """Each town has a road to its four nearest."""
    names = words("Ash Birch Elm Fern Hazel Oak Reed Thorn", "bridge by field ford ham ton wick")
    places = {name: (200 * chance.random(), 200 * chance.random()) for name in names}
    roads = set()
    for town, place in places.items():
        by_distance = sorted((math.dist(place, places[other]), other) for other in names)
        roads |= {(*sorted((town, other)), math.ceil(km)) for km, other in by_distance[1:5]}
    rows = [("from", "to", "km"), *sorted(roads)]
    Path("roads.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


if __name__ == "__main__":
    make_customers()
    make_crawl()
    make_roads()
