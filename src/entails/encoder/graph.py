"""Write a DeBERTa-v3 classifier as an ONNX graph, straight from its weights.

The graph takes a batch of equally long sequences, so it has no padding and no mask, and a
sequence's result does not depend on its neighbours.
"""

from collections.abc import Callable, Mapping, Sequence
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
# A projection's input is rotated among so many neighbours, then across so many equal parts. Two
# small rotations mix as well as one large one, for less. The feed-forward has the worst outliers.
_PLAIN, _WIDE = (32, 1), (16, 8)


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

    def products(
        self, rows: str, weights: Sequence[NDArray[np.float32]], rotation: tuple[int, int] = _PLAIN
    ) -> list[str]:
        """``rows @ weight`` for each weight; in an int8 graph, in integers."""
        if not self.int8:
            return [self.op("MatMul", rows, weight) for weight in weights]
        width = len(weights[0])
        near = int(np.gcd(rotation[0], width))
        parts = int(np.gcd(rotation[1], width // near))
        rows = self.op("MatMul", self.op("Reshape", rows, [-1, near]), hadamard(near))
        if parts > 1:
            rows = self.op("Reshape", rows, [-1, parts, width // parts])
            rows = self.op("MatMul", hadamard(parts), rows)
        rows = self.op("Reshape", rows, [-1, width])
        peak = self.op("ReduceMax", self.op("Abs", rows), axes=[1], keepdims=0)
        scale = self.op("Mul", peak, np.array(1 / 127, np.float32))
        scale = self.op("Add", scale, np.array(1e-20, np.float32))
        zero = np.array(128, np.uint8)
        zeros = self.op("Expand", zero, self.op("Shape", scale))
        rows = self.op("QuantizeLinear", rows, scale, zeros, axis=0)
        results = []
        for weight in weights:
            rotated = hadamard(near) @ weight.reshape(-1, near, weight.shape[1])
            rotated = hadamard(parts) @ rotated.reshape(parts, -1)
            integers, column_scale = quantise_columns(rotated.reshape(weight.shape))
            operands = (rows, integers, np.array(1, np.float32), column_scale, zero)
            result = self.op("MatMulIntegerToFloat", *operands, domain=_CONTRIB)
            results.append(self.op("Mul", result, self.op("Unsqueeze", scale, [1])))
        return results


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

    def attention(self, rows: str, name: str, first: str | None = None) -> str:
        """What each token gathers, less the value bias; with ``first``, only what those rows do."""
        g = self.g
        (wq, bq), (wk, bk), (wv, _) = (
            self.parameters(f"{name}.{part}_proj") for part in ("query", "key", "value")
        )
        scale = np.float32((3 * self.head_width) ** -0.5)
        wq, bq = wq * scale, bq * scale
        query, key, value = (
            g.products(first, [wq]) + g.products(rows, [wk, wv])
            if first
            else g.products(rows, [wq, wk, wv])
        )
        query, key, value = map(
            self.per_head, (g.op("Add", query, bq), g.op("Add", key, bk), value)
        )
        if first:
            behind = g.op("Slice", "falling", self.last, self.stride)
            to_position = g.times_transposed(query, self.by_offset(wk, bk, behind))
            from_position = g.op("Mul", key, self.by_offset(wq, bq, behind))
            from_position = g.op("ReduceSum", from_position, [3])
        else:
            to_position = self.skew(g.times_transposed(query, self.by_offset(wk, bk, "falling")))
            from_position = self.skew(g.times_transposed(key, self.by_offset(wq, bq, "rising")))
        scores = g.op("Add", g.times_transposed(query, key), to_position)
        scores = g.op("Add", scores, g.op("Transpose", from_position, perm=[0, 1, 3, 2]))
        mixed = g.op("MatMul", g.op("Softmax", scores, axis=-1), value)
        return g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), [-1, self.width])

    def normalise(self, rows: str, name: str) -> str:
        return self.g.op("LayerNormalization", rows, *self.parameters(name), epsilon=self.epsilon)

    def activate(self, rows: str) -> str:
        return self.g.op("Gelu", rows, domain=_CONTRIB)

    def layer(self, rows: str, name: str, *, first_only: bool) -> str:
        g, first = self.g, None
        if first_only:
            shape = g.op("Concat", self.batch, [-1, self.width], axis=0)
            first = g.op("Gather", g.op("Reshape", rows, shape), np.array(0), axis=1)
        mixed = self.attention(rows, f"{name}.attention.self", first)
        weight, bias = self.parameters(f"{name}.attention.output.dense")
        # Attention weights sum to 1, so the value bias passes through them unchanged.
        bias = bias + self.weights(f"{name}.attention.self.value_proj.bias") @ weight
        rows = g.op("Add", g.op("Add", *g.products(mixed, [weight]), bias), first or rows)
        rows = self.normalise(rows, f"{name}.attention.output.LayerNorm")

        weight, bias = self.parameters(f"{name}.intermediate.dense")
        inner = self.activate(g.op("Add", *g.products(rows, [weight]), bias))
        weight, bias = self.parameters(f"{name}.output.dense")
        rows = g.op("Add", g.op("Add", *g.products(inner, [weight], _WIDE), bias), rows)
        return self.normalise(rows, f"{name}.output.LayerNorm")

    def dense(self, rows: str, name: str) -> str:
        weight, bias = self.parameters(name)
        return self.g.op("Add", self.g.op("MatMul", rows, weight), bias)

    def outputs(self) -> dict[str, str]:
        rows = self.g.op("Reshape", "embeddings", [-1, self.width])
        states = [self.normalise(rows, "deberta.embeddings.LayerNorm")]
        for layer in range(self.depth):
            name = f"deberta.encoder.layer.{layer}"
            states.append(self.layer(states[-1], name, first_only=layer == self.depth - 1))
        pooled = self.activate(self.dense(states.pop(), "pooler.dense"))
        by_layer = {f"states{layer}": rows for layer, rows in enumerate(states)}
        return {"logits": self.dense(pooled, "classifier"), "pooled": pooled, **by_layer}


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
