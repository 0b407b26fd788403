"""Times the confidence-weighted look-up beside other libraries: one query at a time, on one thread."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import faiss
import numpy as np
from large_files import SCRATCH
from lookup_data import lookup_data
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors
from studies import print_table
from threadpoolctl import threadpool_limits
from usearch.index import Index as Graph

from ddl_ros.arrays import Array
from ddl_ros.policy.nearest_neighbour import Index

LookUp = Callable[[Array], int]
KINDS = ("on", "off")
ROUNDS = 4  # in which the libraries take turns, so that a busy moment hits them all
BUDGET = 50_000_000  # pairs times queries; beyond it there are fewer queries, but at least:
LEAST_QUERIES = 100


def look_ups(vectors: Array, penalties: Array, graph_up_to: int) -> dict[str, LookUp]:
    """Only ours heeds the penalties. Each gets its queries in the precision that it likes."""
    ours = Index(vectors[:, -1], vectors.__getitem__, vectors.shape[1] - 1)
    ours.penalise(np.arange(len(vectors)), penalties)
    flat, tree = faiss.IndexFlatL2(vectors.shape[1]), cKDTree(vectors)
    flat.add(vectors.astype(np.float32))
    neighbours = NearestNeighbors(n_neighbors=1).fit(vectors)
    found: dict[str, LookUp] = {
        "ours": ours.nearest,
        "faiss_flat": lambda query: flat.search(query[None], 1)[1][0, 0],
        "sklearn": lambda query: neighbours.kneighbors(query[None], return_distance=False)[0, 0],
        "ckdtree": lambda query: tree.query(query)[1],
    }
    if len(vectors) <= graph_up_to:
        graph = Graph(ndim=vectors.shape[1], metric="l2sq", dtype="f32")
        graph.add(None, vectors.astype(np.float32))
        found["usearch"] = lambda query: graph.search(query, 1, threads=1).keys[0]
    return found


def measure(data: dict[str, Array], size: int, graph_up_to: int) -> dict[str, Any]:
    rng = np.random.default_rng(size)
    rows = np.sort(rng.choice(len(data["vectors"]), size, replace=False))
    vectors, penalties = data["vectors"][rows], data["penalties"][rows]
    count = int(np.clip(BUDGET // size, LEAST_QUERIES, len(data["on"])))
    queries = np.concatenate([rng.permutation(data[kind])[:count] for kind in KINDS])
    libraries = look_ups(vectors, penalties, graph_up_to)

    times, answers = ({name: np.zeros(len(queries), int) for name in libraries} for _ in range(2))
    with threadpool_limits(1):
        for turn in np.array_split(rng.permutation(len(queries)), ROUNDS):
            for name, look_up in libraries.items():
                typed = queries.astype(np.float32 if name in ("faiss_flat", "usearch") else float)
                for number in turn:
                    start = time.perf_counter_ns()
                    answer = look_up(typed[number])
                    times[name][number], answers[name][number] = time.perf_counter_ns() - start, answer

    def share_right(name: str, added: Array) -> float:
        costs = (brute_force(vectors, query) + added for query in queries)
        return float(
            np.mean([c[row] <= c.min() * (1 + 1e-9) for c, row in zip(costs, answers[name], strict=True)])
        )

    def percentile(rank: int, part: slice = slice(None)) -> dict[str, float]:
        return {name: round(np.percentile(each[part], rank) / 1000, 1) for name, each in times.items()}

    return {
        **percentile(50),
        "p99": percentile(99),
        "on_the_paths": percentile(50, slice(count)),
        "off_the_paths": percentile(50, slice(count, None)),
        "same_as_brute_force": share_right("ours", penalties),
        "usearch_recall": share_right("usearch", np.zeros(1)) if "usearch" in libraries else None,
    }


def brute_force(vectors: Array, query: Array) -> Array:
    """The squared distance to every vector, in double precision."""
    return cdist(query[None], vectors, "sqeuclidean")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000, 1_000_000])
    parser.add_argument("--graph-up-to", type=int, default=100_000, help="USearch builds slowly beyond")
    parser.add_argument("--json", action="store_true", help="print the figures, in microseconds, as JSON")
    arguments = parser.parse_args()
    print("Simulating the pairs takes a few minutes, the first time.", file=sys.stderr)
    data = lookup_data(max(arguments.sizes), SCRATCH)
    sizes = {str(size): measure(data, size, arguments.graph_up_to) for size in arguments.sizes}
    if arguments.json:
        print(json.dumps({"sizes": sizes}, indent=2))
        return

    names = ("ours", "faiss_flat", "sklearn", "ckdtree", "usearch")
    rows = (
        [
            f"{int(size):,}".replace(",", " "),
            *(f"{each[name]:.0f} / {each['p99'][name]:.0f}" if name in each else "-" for name in names),
            *(
                f"{each[kind]['ours']:.0f} / {each[kind]['ckdtree']:.0f}"
                for kind in ("on_the_paths", "off_the_paths")
            ),
            *(
                "-" if each[key] is None else f"{each[key]:.1%}"
                for key in ("same_as_brute_force", "usearch_recall")
            ),
        ]
        for size, each in sizes.items()
    )
    header = ("Pairs", "Ours", "FAISS flat", "scikit-learn", "cKDTree", "USearch")
    more = ("On the paths: ours / cKDTree", "Off them", "Ours as brute force", "USearch's recall")
    print_table("Microseconds a look-up, p50 / p99", (*header, *more), rows)


if __name__ == "__main__":
    main()
