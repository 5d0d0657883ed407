"""Write a DeBERTa-v3 classifier as an ONNX graph, straight from its weights.

The graph takes a batch of equally long sequences, so it has no padding and no mask, and a
sequence's result does not depend on its neighbours.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from entails.encoder.quantise import hadamard, quantise_columns

Weights = Callable[[str], NDArray[np.float32]]

_CONTRIB = "com.microsoft"
_PAGE = 1 << 16
_WEIGHTS_FILE = "weights.bin"
# Rotation block for the input of each projection. The feed-forward output has the worst outliers.
ROTATION = {"qkv": 32, "out": 32, "up": 32, "down": 128}


class _Graph:
    """Collects nodes, and streams large constants to a file that the runtime can map."""

    def __init__(self, store: BinaryIO, *, int8: bool) -> None:
        self.store = store
        self.int8 = int8
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: NDArray[Any]) -> str:
        name = f"c{len(self.constants)}"
        if value.nbytes < _PAGE:
            self.constants.append(numpy_helper.from_array(value, name))
            return name
        self.store.write(bytes(-self.store.tell() % _PAGE))
        tensor = TensorProto(
            name=name,
            dims=value.shape,
            data_type=helper.np_dtype_to_tensor_dtype(value.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        place = {"location": _WEIGHTS_FILE, "offset": self.store.tell(), "length": value.nbytes}
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self.store.write(value.tobytes())
        self.constants.append(tensor)
        return name

    def op(self, kind: str, *inputs: str | list[int] | NDArray[Any], **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self.constant(np.asarray(x)) for x in inputs]
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def times_transposed(self, left: str, right: str) -> str:
        return self.op("FusedMatMul", left, right, transB=1, domain=_CONTRIB)

    def product(self, rows: str, weight: NDArray[np.float32], block: int = 0) -> str:
        """``rows @ weight``. With a rotation ``block``, and in an int8 graph, in integers."""
        if not (self.int8 and block):
            return self.op("MatMul", rows, weight)
        width = weight.shape[0]
        block = int(np.gcd(block, width))
        if block > 1:
            rotation = hadamard(block)
            weight = (rotation @ weight.reshape(-1, block, weight.shape[1])).reshape(weight.shape)
            rows = self.op("MatMul", self.op("Reshape", rows, [-1, block]), rotation)
            rows = self.op("Reshape", rows, [-1, width])
        integers, column_scale = quantise_columns(weight)
        peak = self.op("ReduceMax", self.op("Abs", rows), axes=[1], keepdims=0)
        scale = self.op("Mul", peak, np.array(1 / 127, np.float32))
        scale = self.op("Add", scale, np.array(1e-20, np.float32))
        zero = np.array(128, np.uint8)
        zeros = self.op("Expand", zero, self.op("Shape", scale))
        result = self.op(
            "MatMulIntegerToFloat",
            self.op("QuantizeLinear", rows, scale, zeros, axis=0),
            integers,
            np.array(1, np.float32),
            column_scale,
            zero,
            domain=_CONTRIB,
        )
        return self.op("Mul", result, self.op("Unsqueeze", scale, [1]))


class _Deberta:
    """Lays the model's layers into a graph. Token states are rows: (batch * length, width)."""

    def __init__(self, graph: _Graph, config: Mapping[str, Any], weights: Weights) -> None:
        self.g = g = graph
        self.weights = weights
        self.width: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self.depth: int = config["num_hidden_layers"]
        self.epsilon: float = config["layer_norm_eps"]
        self.head_width = self.width // self.heads

        table = weights("deberta.encoder.rel_embeddings.weight")
        table = table - table.mean(1, keepdims=True)
        table /= np.sqrt(table.var(1, keepdims=True) + self.epsilon)
        gain, shift = self.parameters("deberta.encoder.LayerNorm")
        self.positions = table * gain + shift

        self.batch = g.op("Shape", "embeddings", start=0, end=1)
        self.length = g.op("Shape", "embeddings", start=1, end=2)
        self.last = g.op("Sub", self.length, [1])
        self.stride = g.op("Add", self.length, self.last)
        self.skew_end = g.op("Add", self.last, g.op("Mul", self.length, self.stride))
        self.skew_shape = g.op("Concat", [0, 0], self.length, self.stride, axis=0)

    def parameters(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self.weights(f"{name}.weight").T, self.weights(f"{name}.bias")

    def per_head(self, rows: str) -> str:
        shape = self.g.op("Concat", self.batch, [-1, self.heads, self.head_width], axis=0)
        return self.g.op("Transpose", self.g.op("Reshape", rows, shape), perm=[0, 2, 1, 3])

    def by_offset(self, weight: NDArray[np.float32], bias: NDArray[np.float32], order: str) -> str:
        """The projected position table, which no input changes, at this batch's offsets."""
        table = (self.positions @ weight + bias).reshape(-1, self.heads, self.head_width)
        return self.g.op("Gather", table.transpose(1, 0, 2), order, axis=1)

    def skew(self, scores: str) -> str:
        """Turn scores by (token, offset) into scores by (token, token), without a gather."""
        g = self.g
        flat = g.op("Slice", g.op("Reshape", scores, [0, 0, -1]), self.last, self.skew_end, [2])
        return g.op("Slice", g.op("Reshape", flat, self.skew_shape), [0], self.length, [3])

    def attention(self, rows: str, name: str) -> str:
        g = self.g
        (wq, bq), (wk, bk), (wv, bv) = (
            self.parameters(f"{name}.{part}_proj") for part in ("query", "key", "value")
        )
        scale = np.float32((3 * self.head_width) ** -0.5)
        wq, bq = wq * scale, bq * scale
        joined = g.product(rows, np.hstack([wq, wk, wv]), ROTATION["qkv"])
        joined = g.op("Add", joined, np.hstack([bq, bk, bv]))
        query, key, value = (
            self.per_head(g.op("Slice", joined, [i * self.width], [(i + 1) * self.width], [1]))
            for i in range(3)
        )
        to_position = self.skew(g.times_transposed(query, self.by_offset(wk, bk, "falling")))
        from_position = self.skew(g.times_transposed(key, self.by_offset(wq, bq, "rising")))
        scores = g.op("Add", g.times_transposed(query, key), to_position)
        scores = g.op("Add", scores, g.op("Transpose", from_position, perm=[0, 1, 3, 2]))
        mixed = g.op("MatMul", g.op("Softmax", scores, axis=-1), value)
        return g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), [-1, self.width])

    def project_and_add(self, rows: str, residual: str, name: str, block: int) -> str:
        weight, bias = self.parameters(f"{name}.dense")
        update = self.g.op("Add", self.g.product(rows, weight, block), bias)
        return self.normalise(self.g.op("Add", update, residual), f"{name}.LayerNorm")

    def normalise(self, rows: str, name: str) -> str:
        return self.g.op("LayerNormalization", rows, *self.parameters(name), epsilon=self.epsilon)

    def activate(self, rows: str, name: str, block: int = 0) -> str:
        weight, bias = self.parameters(name)
        return self.g.op("BiasGelu", self.g.product(rows, weight, block), bias, domain=_CONTRIB)

    def first_token(self, rows: str) -> str:
        shape = self.g.op("Concat", self.batch, [-1, self.width], axis=0)
        return self.g.op("Gather", self.g.op("Reshape", rows, shape), np.array(0), axis=1)

    def outputs(self) -> dict[str, str]:
        rows = self.g.op("Reshape", "embeddings", [-1, self.width])
        rows = self.normalise(rows, "deberta.embeddings.LayerNorm")
        for layer in range(self.depth):
            name = f"deberta.encoder.layer.{layer}"
            mixed = self.attention(rows, f"{name}.attention.self")
            if layer == self.depth - 1:
                mixed, rows = self.first_token(mixed), self.first_token(rows)
            rows = self.project_and_add(mixed, rows, f"{name}.attention.output", ROTATION["out"])
            inner = self.activate(rows, f"{name}.intermediate.dense", ROTATION["up"])
            rows = self.project_and_add(inner, rows, f"{name}.output", ROTATION["down"])
            if layer == self.depth * 3 // 4 - 1:
                states = rows
        pooled = self.activate(rows, "pooler.dense")
        weight, bias = self.parameters("classifier")
        logits = self.g.op("Add", self.g.product(pooled, weight), bias)
        return {"logits": logits, "pooled": pooled, "states": states}


def write_graph(path: Path, config: Mapping[str, Any], weights: Weights, *, int8: bool) -> None:
    """Write the graph to ``path``, and its weights beside it.

    Inputs: ``embeddings`` (batch, length, width), and the position buckets of the offsets
    ``1 - length ... length`` (``rising``) and of their negatives (``falling``).
    """
    with path.with_name(_WEIGHTS_FILE).open("wb") as store:
        graph = _Graph(store, int8=int8)
        outputs = _Deberta(graph, config, weights).outputs()
    graph.nodes += [helper.make_node("Identity", [v], [name]) for name, v in outputs.items()]
    describe = helper.make_tensor_value_info
    inputs = [
        describe("embeddings", TensorProto.FLOAT, ["batch", "length", config["hidden_size"]]),
        describe("rising", TensorProto.INT64, ["offsets"]),
        describe("falling", TensorProto.INT64, ["offsets"]),
    ]
    results = [describe(name, TensorProto.FLOAT, [None, None]) for name in outputs]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "deberta", inputs, results, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=8,
    )
    path.write_bytes(model.SerializeToString())
