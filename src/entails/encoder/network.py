"""A reader's layers in torch: to fit their adapters, and to read on a GPU.

It computes what ``graph.write_lower`` and ``graph.write_adapted`` lay out, for padded batches.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from entails.encoder.adapters import PROJECTIONS, Adapters, projection_names
from entails.encoder.attention import attend
from entails.encoder.cache import tensors_of
from entails.encoder.checkpoints import Checkpoint, read_config
from entails.encoder.outputs import lower_depth
from entails.encoder.positions import Positions, position_table
from entails.encoder.tokens import Tokens

Tensor = Any

_NORMS = ("attention.output.LayerNorm", "output.LayerNorm")
_ROUND = 16  # Kernels are compiled or chosen for each shape, so there should be few.
_UNSEEN = -1e4


def padded(rows: Sequence[NDArray[Any]], fill: float = 0) -> NDArray[Any]:
    """Arrays of any lengths, as one."""
    length = -(-max(1, *map(len, rows)) // _ROUND) * _ROUND
    batch = np.full((len(rows), length, *rows[0].shape[1:]), fill, rows[0].dtype)
    for line, row in zip(batch, rows, strict=True):
        line[: len(row)] = row
    return batch


class Network:
    """States are by input, token and width. With no ``lower``, it has only the upper layers."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        lower: Adapters | None,
        upper: Adapters,
        device: str,
        dtype: Any = torch.float32,
    ) -> None:
        config = read_config(checkpoint.folder())
        self.device, self.dtype, self.dropout = torch.device(device), dtype, 0.0
        self._positions, self._width = Positions.of(config), config["hidden_size"]
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self._scale = (3 * self._width // self._heads) ** -0.5
        middle = lower_depth(config["num_hidden_layers"])
        self._lower, self._upper = (
            range(0 if lower is None else middle),
            range(middle, middle + upper.layers),
        )
        named = (lower or Adapters()).below(middle) | upper.by_name(middle)
        self.factors = {
            name: [self.tensor(x).float() for x in both] for name, both in named.items()
        }
        numbers = (*self._lower, *self._upper)
        names = [f"deberta.encoder.layer.{n}.{p}" for n in numbers for p in (*PROJECTIONS, *_NORMS)]
        with tensors_of(checkpoint) as tensor:
            table = position_table(lambda name: np.asarray(tensor(name), "f4"), self._epsilon)
            self._own = {
                name: [
                    self.tensor(tensor(f"{name}.{part}")).to(dtype) for part in ("weight", "bias")
                ]
                for name in (*names, "deberta.embeddings.LayerNorm")
            }
            if lower:
                self._words = self.tensor(tensor("deberta.embeddings.word_embeddings.weight"))
        rows = self.tensor(table).to(dtype)[None]
        self._tables = {  # They keep the checkpoint's own projections.
            n: [
                self._per_head(functional.linear(rows, *self._own[name]))[:, 0] * scale
                for name, scale in zip(projection_names(n, 1), (self._scale, 1), strict=False)
            ]
            for n in numbers
        }

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.tensor(array).to(self.device, non_blocking=True)

    def adapters(self) -> tuple[Adapters, Adapters]:
        """The lower and the upper ones, as they now are."""
        down, up = (
            tuple(factor.detach().half().cpu().numpy() for factor in side)
            for side in zip(*self.factors.values(), strict=True)
        )
        cut = len(down) - len(self._upper) * len(PROJECTIONS)
        return Adapters(down[:cut], up[:cut]), Adapters(down[cut:], up[cut:])

    def _per_head(self, rows: Tensor) -> Tensor:
        return rows.unflatten(2, (self._heads, -1)).permute(2, 0, 1, 3)

    def _projected(self, rows: Tensor, name: str) -> Tensor:
        flat = rows.flatten(0, 1)
        result = functional.linear(flat, *self._own[name])
        if name in self.factors:
            down, up = (factor.to(self.dtype) for factor in self.factors[name])
            result = result.addmm_(flat @ down, up)
        return result.unflatten(0, rows.shape[:2])

    def _normalised(self, rows: Tensor, name: str) -> Tensor:
        return functional.layer_norm(rows, (self._width,), *self._own[name], self._epsilon)

    def _layer(
        self, number: int, rows: Tensor, hidden: Tensor, buckets: Tensor, evidence: Tensor = None
    ) -> Tensor:
        """``hidden`` is added to the scores for the evidence's tokens, and then the rows' own."""
        *attending, outward, wide, narrow = projection_names(number, 1)
        position_query, position_key = self._tables[number]
        query, key, value = (self._per_head(self._projected(rows, p)) for p in attending)
        bias = hidden.expand(self._heads, -1, -1, -1)
        if evidence is not None:
            far_key, far_value = (
                self._per_head(self._projected(evidence, p)) for p in attending[1:]
            )
            far = self._positions.of_evidence  # One offset for all, so its terms go with the keys.
            distant = position_query[:, None, None, far] @ far_key.mT
            bias = bias + functional.pad(distant, (0, rows.shape[1]))
            key = torch.cat([far_key + position_key[:, None, None, far], key], 2)
            value = torch.cat([far_value, value], 2)
        tables = position_key[:, buckets[0]], position_query[:, buckets[1]]
        mixed = attend(query * self._scale, key, value, bias, *tables)
        first, second = (f"deberta.encoder.layer.{number}.{part}" for part in _NORMS)
        change = self._projected(mixed.permute(1, 2, 0, 3).flatten(2), outward)
        rows = self._normalised(rows + functional.dropout(change, self.dropout), first)
        change = self._projected(functional.gelu(self._projected(rows, wide)), narrow)
        return self._normalised(rows + functional.dropout(change, self.dropout), second)

    def _placed(self, length: int, present: Tensor) -> tuple[Tensor, Tensor]:
        """What hides the padding; and the position table's rows, by falling and rising offset."""
        offsets = length - 1 - np.arange(2 * length)
        buckets = self._positions.bucket(np.stack([offsets, -offsets])).astype(np.int64)
        return (~present)[:, None].to(self.dtype) * _UNSEEN, self.tensor(buckets)

    def below(self, inputs: Sequence[Tokens]) -> Tensor:
        """The states above the lower layers."""
        ids = self.tensor(padded([np.array(each.ids) for each in inputs], -1))
        rows = self._normalised(self._words[ids].to(self.dtype), "deberta.embeddings.LayerNorm")
        placed = self._placed(ids.shape[1], ids >= 0)
        for number in self._lower:
            rows = self._layer(number, rows, *placed)
        return rows

    def above(self, evidence: Tensor, rows: Tensor, present: Tensor) -> Tensor:
        """The mean of the upper layers' outputs. ``present`` covers the evidence, then the rows."""
        evidence, rows, total = evidence.to(self.dtype), rows.to(self.dtype), 0
        placed = self._placed(rows.shape[1], present)
        for number in self._upper:
            rows = self._layer(number, rows, *placed, evidence)
            total = total + rows.float()
        return total / len(self._upper)

    def lower_states(self, tokens: Tokens, threads: int) -> NDArray[np.float16]:
        return np.asarray(self.below([tokens])[0, : len(tokens.ids)].half().cpu())

    def upper_states(
        self, evidence: NDArray[Any], tokens: NDArray[Any], threads: int
    ) -> NDArray[np.float32]:
        present = np.hstack([padded([np.ones(len(each), bool)]) for each in (evidence, tokens)])
        states = self.above(*map(self.tensor, (padded([evidence]), padded([tokens]), present)))
        return np.asarray(states[0, : len(tokens)].cpu())
