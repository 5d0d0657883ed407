"""Write a DeBERTa-v3 classifier as ONNX graphs, straight from its weights.

The lower layers are one graph and the upper ones another, for the checkpoint and for each reader.
Each takes a batch of equally long sequences, so it has no padding and no mask, and a sequence's
result does not depend on its neighbours.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper, parser

from entails.encoder.outputs import late_layers, lower_depth
from entails.encoder.positions import position_table
from entails.encoder.quantise import hadamard, quantise_columns

Weights = Callable[[str], NDArray[np.float32]]

CONTRIB = "com.microsoft"
_PAGE = 1 << 16
# A projection's input is rotated among so many neighbours, then across so many equal parts. Two
# small rotations mix as well as one large one, for less. The feed-forward has the worst outliers.
_PLAIN, _WIDE = (32, 1), (16, 8)

# One head at a time, so that its scores stay in the processor's cache: half the time on long input.
_HEAD = """
head (query, key, value, position_query, position_key) => (mixed) {
    by_content = com.microsoft.FusedMatMul <transB = 1> (query, key)
    to_every_position = com.microsoft.FusedMatMul <transB = 1> (query, position_key)
    from_every_position = com.microsoft.FusedMatMul <transB = 1> (position_query, key)
    to_position = GatherElements <axis = 2> (to_every_position, BUCKETS)
    from_position = GatherElements <axis = 1> (from_every_position, BUCKETS)
    scores = Sum (by_content, to_position, from_position)
    shares = Softmax <axis = -1> (scores)
    mixed = MatMul (shares, value)
}
"""


class GraphWriter:
    """Collects nodes, and streams large constants to a file that the runtime can map."""

    def __init__(self, store: BinaryIO, *, int8: bool) -> None:
        self.store = store
        self.location = Path(store.name).name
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
        place = {"location": self.location, "offset": self.store.tell(), "length": value.nbytes}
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
            result = self.op("MatMulIntegerToFloat", *operands, domain=CONTRIB)
            results.append(self.op("Mul", result, self.op("Unsqueeze", scale, [1])))
        return results

    def save(self, path: Path, inputs: Sequence[ValueInfoProto], outputs: dict[str, str]) -> None:
        """Each output is a matrix."""
        self.nodes += [helper.make_node("Identity", [v], [name]) for name, v in outputs.items()]
        describe = helper.make_tensor_value_info
        results = [describe(name, TensorProto.FLOAT, [None, None]) for name in outputs]
        whole = helper.make_model(
            helper.make_graph(self.nodes, path.stem, inputs, results, self.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)],
            ir_version=8,
        )
        path.write_bytes(whole.SerializeToString())


class _Deberta:
    """Lays the model's layers into a graph. Token states are rows: (batch * length, width)."""

    def __init__(self, graph: GraphWriter, config: Mapping[str, Any], weights: Weights) -> None:
        self.g = graph
        self.weights = weights
        self.width: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self.depth: int = config["num_hidden_layers"]
        self.epsilon: float = config["layer_norm_eps"]
        self.head_width = self.width // self.heads
        self.positions = position_table(weights, self.epsilon)
        self.batch = graph.op("Shape", "tokens", start=0, end=1)
        self.rows = graph.op("Reshape", "tokens", [-1, self.width])
        self.outputs: dict[str, str] = {}

    def parameters(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self.weights(f"{name}.weight").T, self.weights(f"{name}.bias")

    def per_head(self, rows: str) -> str:
        shape = self.g.op("Concat", self.batch, [-1, self.heads, self.head_width], axis=0)
        return self.g.op("Transpose", self.g.op("Reshape", rows, shape), perm=[2, 0, 1, 3])

    def by_position(self, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> str:
        """The projected position table, which no input changes, as far as this batch needs it."""
        table = (self.positions @ weight + bias).reshape(-1, self.heads, self.head_width)
        return self.g.op("Slice", table.transpose(1, 0, 2), "lowest", "highest", [1])

    def attention(
        self, rows: str, seen: str, name: str, buckets: str, changes: Weights | None
    ) -> str:
        """What each of the rows gathers from those it sees, less the value bias."""
        g = self.g
        (wq, bq), (wk, bk), (wv, _) = (
            self.parameters(f"{name}.{part}_proj") for part in ("query", "key", "value")
        )
        scale = np.float32((3 * self.head_width) ** -0.5)
        positions = self.by_position(wq * scale, bq * scale), self.by_position(wk, bk)
        if changes:  # The position tables keep the checkpoint's own projections.
            wq, wk, wv = (
                weight + changes(f"{name}.{part}_proj")
                for weight, part in ((wq, "query"), (wk, "key"), (wv, "value"))
            )
        query, key, value = (
            g.products(rows, [wq * scale, wk, wv])
            if rows == seen
            else g.products(rows, [wq * scale]) + g.products(seen, [wk, wv])
        )
        parts = map(self.per_head, (g.op("Add", query, bq * scale), g.op("Add", key, bk), value))
        head: GraphProto = parser.parse_graph(_HEAD.replace("BUCKETS", buckets))
        mixed = g.op("Scan", *parts, *positions, body=head, num_scan_inputs=5)
        return g.op("Reshape", g.op("Transpose", mixed, perm=[1, 2, 0, 3]), [-1, self.width])

    def normalise(self, rows: str, name: str) -> str:
        return self.g.op("LayerNormalization", rows, *self.parameters(name), epsilon=self.epsilon)

    def activate(self, rows: str) -> str:
        return self.g.op("Gelu", rows, domain=CONTRIB)

    def layer(
        self,
        number: int,
        rows: str,
        seen: str,
        buckets: str = "buckets",
        changes: Weights | None = None,
    ) -> str:
        g, name = self.g, f"deberta.encoder.layer.{number}"

        def projection(part: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
            weight, bias = self.parameters(f"{name}.{part}")
            return (weight + changes(f"{name}.{part}") if changes else weight), bias

        mixed = self.attention(rows, seen, f"{name}.attention.self", buckets, changes)
        weight, bias = projection("attention.output.dense")
        # Attention weights sum to 1, so the value bias passes through them unchanged.
        bias = bias + self.weights(f"{name}.attention.self.value_proj.bias") @ weight
        rows = g.op("Add", g.op("Add", *g.products(mixed, [weight]), bias), rows)
        rows = self.normalise(rows, f"{name}.attention.output.LayerNorm")

        weight, bias = projection("intermediate.dense")
        inner = self.activate(g.op("Add", *g.products(rows, [weight]), bias))
        weight, bias = projection("output.dense")
        rows = g.op("Add", g.op("Add", *g.products(inner, [weight], _WIDE), bias), rows)
        return self.normalise(rows, f"{name}.output.LayerNorm")

    def dense(self, rows: str, name: str) -> str:
        weight, bias = self.parameters(name)
        return self.g.op("Add", self.g.op("MatMul", rows, weight), bias)


@contextmanager
def _writing(
    path: Path, config: Mapping[str, Any], weights: Weights, int8: bool, *more_inputs: str
) -> Iterator[_Deberta]:
    """Write a graph to ``path``, and its weights beside it.

    Its inputs are ``tokens`` (batch, length, width), and the three of ``positions.as_inputs``.
    """
    with path.with_suffix(".bin").open("wb") as store:
        graph = GraphWriter(store, int8=int8)
        yield (model := _Deberta(graph, config, weights))
    describe = helper.make_tensor_value_info
    inputs = [
        describe("tokens", TensorProto.FLOAT, [None, None, model.width]),
        describe("buckets", TensorProto.INT32, [None] * 3),
        *(describe(name, TensorProto.INT64, [1]) for name in ("lowest", "highest")),
        *(describe(name, TensorProto.FLOAT, [None, model.width]) for name in more_inputs),
    ]
    graph.save(path, inputs, model.outputs)


def write_lower(
    path: Path,
    config: Mapping[str, Any],
    weights: Weights,
    changes: Weights | None = None,
    *,
    int8: bool,
) -> None:
    """From the tokens' embeddings to their ``states`` above the lower layers.

    ``changes`` gives what a reader's adapters add to each projection.
    """
    with _writing(path, config, weights, int8) as model:
        rows = model.normalise(model.rows, "deberta.embeddings.LayerNorm")
        for number in range(lower_depth(model.depth)):
            rows = model.layer(number, rows, rows, changes=changes)
        model.outputs["states"] = rows


def write_upper(path: Path, config: Mapping[str, Any], weights: Weights, *, int8: bool) -> None:
    """From those states to ``logits``, the ``pooled`` vector and the late layers' states."""
    with _writing(path, config, weights, int8) as model:
        g, last = model.g, model.depth - 1
        states = {lower_depth(model.depth): model.rows}
        for number in range(lower_depth(model.depth), last):
            states[number + 1] = model.layer(number, states[number], states[number])
        # Only the first token's state is read above the last layer. It goes up twice, as a lone row
        # is multiplied by another kernel, whose rounding would make a score depend on its batch.
        shape = g.op("Concat", model.batch, [-1, model.width], axis=0)
        first = g.op("Gather", g.op("Reshape", states[last], shape), [0, 0], axis=1)
        first = g.op("Reshape", first, [-1, model.width])
        first = model.layer(last, first, states[last], g.op("Gather", "buckets", [0, 0], axis=1))
        pooled = model.activate(model.dense(first, "pooler.dense"))
        for name, rows in {"logits": model.dense(pooled, "classifier"), "pooled": pooled}.items():
            model.outputs[name] = g.op("Slice", rows, [0], [np.iinfo(np.int64).max], [0], [2])
        model.outputs |= {f"late{i}": states[n] for i, n in enumerate(late_layers(model.depth))}


def write_adapted(
    path: Path,
    config: Mapping[str, Any],
    weights: Weights,
    changes: Weights,
    layers: int,
    *,
    int8: bool,
) -> None:
    """A reader's upper layers, for one input. Its ``tokens`` go on up, and attend to each other and
    to the ``evidence`` as the lower layers left it. ``states`` is the mean of the layers' outputs.
    """
    with _writing(path, config, weights, int8, "evidence") as model:
        g, states = model.g, [model.rows]
        for number in range(lower_depth(model.depth), lower_depth(model.depth) + layers):
            seen = g.op("Concat", "evidence", states[-1], axis=0)
            states.append(model.layer(number, states[-1], seen, changes=changes))
        model.outputs["states"] = g.op("Mean", *states[1:])
