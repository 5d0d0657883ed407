"""DeBERTa's attention in torch, with its gradient written out.

On a CPU it takes one head at a time, whose scores stay in the cache: a third of autograd's time.
The mask and the position tables are never fitted, and get no gradient.
"""

from typing import Any

import torch

Tensor = Any


def _skewed(every: Tensor) -> Tensor:
    """Of each token ``a`` and each ``b``, a's column ``length - 1 - a + b``: a view, no gather."""
    length = every.shape[-2]
    strides = (*every.stride()[:-2], 2 * length - 1, 1)
    return every.as_strided((*every.shape[:-1], length), strides, length - 1)


def _times(rows: Tensor, table: Tensor) -> Tensor:
    """With one table for each head, whatever the input."""
    return (rows.flatten(1, 2) @ table).unflatten(1, rows.shape[1:3])


def _by_head(*tensors: Tensor) -> Any:
    size = 1 if tensors[0].is_cpu else len(tensors[0])
    return zip(*(tensor.split(size) for tensor in tensors), strict=True)


class _Attention(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, *inputs: Tensor) -> Tensor:
        inputs = tuple(tensor.contiguous() for tensor in inputs)
        own, mixed, context.shares = slice(-inputs[0].shape[2], None), [], []
        for query, key, value, bias, to_offset, from_offset in _by_head(*inputs):
            scores = (query @ key.mT).add_(bias)
            scores[..., own].add_(_skewed(_times(query, to_offset.mT)))
            scores[..., own].add_(_skewed(_times(key[:, :, own], from_offset.mT)).mT.contiguous())
            context.shares.append(scores.softmax(-1))
            mixed.append(context.shares[-1] @ value)
        context.save_for_backward(*inputs)
        return torch.cat(mixed)

    @staticmethod
    def backward(context: Any, *gradient: Tensor) -> Any:
        length, found = gradient[0].shape[2], []
        every = context.shares[0].new_zeros(*context.shares[0].shape[:3], 2 * length)
        heads = _by_head(gradient[0].contiguous(), *context.saved_tensors)
        for shares, (mixed, query, key, value, _, to_offset, from_offset) in zip(
            context.shares, heads, strict=True
        ):
            scores = torch._softmax_backward_data(mixed @ value.mT, shares, -1, shares.dtype)
            _skewed(every).copy_(scores[..., -length:])
            of_query = (scores @ key).add_(_times(every, to_offset))
            turned = scores.mT.contiguous()
            _skewed(every).copy_(turned[:, :, -length:])
            of_key = turned @ query
            of_key[:, :, -length:].add_(_times(every, from_offset))
            found.append((of_query, of_key, shares.mT @ mixed, scores.sum(2, keepdim=True)))
        return *map(torch.cat, zip(*found, strict=True)), None, None


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor, *tables: Tensor) -> Tensor:
    """By head, input and token. The queries' own tokens are the last of the keys.

    ``bias`` is added to each key's scores. The two ``tables`` are the position keys by falling
    offset and the position queries by rising offset. The queries of both kinds are already scaled.
    """
    return _Attention.apply(query, key, value, bias, *tables)
