"""Times the peers on the arrays that `cargo xtask bench speed` wrote, and prints JSON.

Usage: peers.py FOLDER TABLE THREADS
"""

import json
import pickle
import sys
import warnings
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from timing import seconds

Array = Any
Figures = dict[str, float]

TREES = 22
NEIGHBOURS = 13
HIDDEN = [256, 128, 64, 128, 128]
EPOCH_ROWS = 16_000
BATCH = 256
SINGLE_FIXES = 200


def one_by_one(predict: Callable[[Array], object], queries: Array) -> float:
    rows = [row[None] for row in queries[:SINGLE_FIXES]]
    return seconds(lambda: [predict(row) for row in rows]) / len(rows)


def status_bytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(float(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def reading(table: Path) -> Figures:
    before = status_bytes("VmRSS")
    pd.read_csv(table)
    memory = status_bytes("VmHWM") - before
    return {
        "read-memory": memory,
        "read": seconds(lambda: pd.read_csv(table)),
        "read-marked": seconds(lambda: pd.read_csv(table.with_name("marked.csv"))),
        "read-parquet": seconds(lambda: pd.read_parquet(table.with_name("marked.parquet"))),
    }


def trees_and_clusters(data: dict[str, Array], threads: int) -> Figures:
    from sklearn.cluster import DBSCAN
    from sklearn.ensemble import RandomForestClassifier

    dbscan = DBSCAN(eps=227, min_samples=2, n_jobs=threads)
    forest = RandomForestClassifier(TREES, n_jobs=threads, random_state=0)
    return {
        "dbscan": seconds(lambda: dbscan.fit(data["raw"])),
        "forest-fit": seconds(lambda: forest.fit(data["levels"], data["classes"])),
        "forest-size": len(pickle.dumps(forest)),
        "forest-one": one_by_one(forest.set_params(n_jobs=1).predict, data["queries"]),
    }


def reducers_and_svm(data: dict[str, Array]) -> Figures:
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.svm import SVC

    # Its fastest solver, which needs a little shrinkage when the scatter is singular.
    lda = LinearDiscriminantAnalysis(solver="eigen", shrinkage=1e-6)
    svm = SVC(C=10)
    queries = data["svm-queries"]
    return {
        "lda-fit": seconds(lambda: lda.fit(data["levels"].astype(float), data["zones"])),
        "pca-fit": seconds(lambda: PCA(32).fit(data["levels"])),
        "svm-fit": seconds(lambda: svm.fit(data["svm-rows"], data["svm-zones"])),
        "svm-batch": seconds(lambda: svm.predict(queries)) / len(queries),
    }


def neighbours(data: dict[str, Array], threads: int) -> Figures:
    import faiss

    faiss.omp_set_num_threads(threads)
    rows, queries = data["levels"], data["queries"]
    euclidean = faiss.IndexFlatL2(rows.shape[1])
    bray_curtis = faiss.IndexFlat(rows.shape[1], faiss.METRIC_BrayCurtis)
    euclidean.add(rows)
    bray_curtis.add(rows)
    few = queries[:SINGLE_FIXES]
    return {
        "knn-one": one_by_one(lambda row: euclidean.search(row, NEIGHBOURS), queries),
        "knn-batch": seconds(lambda: euclidean.search(queries, NEIGHBOURS)) / len(queries),
        "locate-many": seconds(lambda: bray_curtis.search(few, NEIGHBOURS)) / len(few),
    }


def network(data: dict[str, Array], threads: int) -> Figures:
    import torch

    torch.set_num_threads(threads)
    rows = torch.from_numpy(data["levels"][:EPOCH_ROWS])
    targets = torch.from_numpy(np.unique(data["classes"][:EPOCH_ROWS], return_inverse=True)[1])
    widths = [rows.shape[1], *HIDDEN, int(targets.max()) + 1]
    layers = [torch.nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths)]
    stack = [module for layer in layers for module in (layer, torch.nn.ReLU())]
    model = torch.nn.Sequential(*stack[:-1])
    adam = torch.optim.Adam(model.parameters(), lr=0.002, fused=True)

    def epoch() -> None:
        for batch in torch.randperm(len(rows)).split(min(BATCH, max(len(rows) // 32, 16))):
            adam.zero_grad()
            torch.nn.functional.cross_entropy(model(rows[batch]), targets[batch]).backward()
            adam.step()

    figures = {"dnn-epoch": seconds(epoch)}
    parameters = [(one.weight.detach().numpy(), one.bias.detach().numpy()) for one in layers]
    return figures | inference(parameters, data["queries"])


def inference(parameters: list[tuple[Array, Array]], queries: Array) -> Figures:
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    nodes = []
    constants: list[Any] = []
    for depth, (weights, biases) in enumerate(parameters):
        names = [f"x{depth}", f"w{depth}", f"b{depth}"]
        constants += map(numpy_helper.from_array, (weights, biases), names[1:])
        activation = "Softmax" if depth + 1 == len(parameters) else "Relu"
        nodes.append(helper.make_node("Gemm", names, [f"s{depth}"], transB=1))
        nodes.append(helper.make_node(activation, [f"s{depth}"], [f"x{depth + 1}"]))
    ends = [
        [helper.make_tensor_value_info(f"x{depth}", TensorProto.FLOAT, [None, None])]
        for depth in (0, len(parameters))
    ]
    graph = helper.make_graph(nodes, "dnn", ends[0], ends[1], constants)
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    runtime = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return {
        "dnn-one": one_by_one(lambda row: runtime.run(None, {"x0": row}), queries),
        "dnn-batch": seconds(lambda: runtime.run(None, {"x0": queries})) / len(queries),
    }


def main() -> None:
    warnings.filterwarnings("ignore", "The number of unique classes")
    folder, table, threads = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    # First, while the process has used no memory that it could use again.
    figures = reading(table)
    data = {}
    for path in folder.glob("*.f32"):
        name, width = path.stem.rsplit("_", 1)
        cells = np.fromfile(path, np.float32)
        data[name] = cells.astype(int) if width == "0" else cells.reshape(-1, int(width))
    figures |= trees_and_clusters(data, threads) | reducers_and_svm(data)
    figures |= neighbours(data, threads) | network(data, threads)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
