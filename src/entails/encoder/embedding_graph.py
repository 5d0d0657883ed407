"""Write a BERT sentence encoder as an ONNX graph, straight from its weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from onnx import TensorProto, helper

from entails.encoder.graph import CONTRIB, GraphWriter, Weights


def write_embedder(path: Path, config: Mapping[str, Any], weights: Weights) -> None:
    """From the embedded ``tokens`` of equally long inputs to the ``mean`` state of each."""
    width, heads = config["hidden_size"], config["num_attention_heads"]
    with path.with_suffix(".bin").open("wb") as store:
        g = GraphWriter(store, int8=True)
        batch = g.op("Shape", "tokens", start=0, end=1)

        def dense(rows: str, *names: str) -> list[str]:
            products = g.products(rows, [weights(f"{name}.weight").T for name in names])
            biases = (weights(f"{name}.bias") for name in names)
            return [g.op("Add", *each) for each in zip(products, biases, strict=True)]

        def normalise(rows: str, name: str) -> str:
            parts = (weights(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
            return g.op("LayerNormalization", rows, *parts, epsilon=config["layer_norm_eps"])

        def by_input(rows: str, *shape: int) -> str:
            return g.op("Reshape", rows, g.op("Concat", batch, [-1, *shape], axis=0))

        rows = normalise(g.op("Reshape", "tokens", [-1, width]), "embeddings")
        for number in range(config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            parts = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
            query, key, value = (
                g.op("Transpose", by_input(part, heads, width // heads), perm=[0, 2, 1, 3])
                for part in dense(rows, *parts)
            )
            scale = (width // heads) ** -0.5
            scores = g.op("FusedMatMul", query, key, transB=1, alpha=scale, domain=CONTRIB)
            mixed = g.op("MatMul", g.op("Softmax", scores, axis=-1), value)
            mixed = g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), [-1, width])
            [mixed] = dense(mixed, f"{layer}.attention.output.dense")
            rows = normalise(g.op("Add", mixed, rows), f"{layer}.attention.output")
            inner = g.op("Gelu", *dense(rows, f"{layer}.intermediate.dense"), domain=CONTRIB)
            [inner] = dense(inner, f"{layer}.output.dense")
            rows = normalise(g.op("Add", inner, rows), f"{layer}.output")
        mean = g.op("ReduceMean", by_input(rows, width), axes=[1], keepdims=0)
    tokens = helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [None, None, width])
    g.save(path, [tokens], {"mean": mean})
