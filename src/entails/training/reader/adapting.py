"""Fit a reader's adapters and heads with torch. Judging never imports this."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from entails.encoder.adapters import PROJECTIONS, Adapters, projection_names, rising
from entails.encoder.cache import tensors_of
from entails.encoder.checkpoints import Checkpoint, read_config
from entails.encoder.outputs import lower_depth
from entails.encoder.positions import position_table
from entails.features.clues import NAMES
from entails.members.reader import ASIDE, CONTRADICTION, DOUBT, SHARPNESS, Reader
from entails.training.reader.lessons import CLAIM_SHARE, TOKEN_SHARE, Lesson, LowerStates

Tensor = Any

_BATCH_TOKENS = 400
_FEWEST_BATCHES = 30  # In an epoch, so that few rows still make enough steps.
_WARM_UP = 40
_SAVE_EVERY = 50
_CLUE_GAIN = 4.0  # There are few clues beside a state's many numbers, so theirs move faster.


@dataclass(frozen=True)
class Schedule:
    epochs: float = 2
    adapter_rate: float = 7e-4
    head_rate: float = 1.2e-3
    seed: int = 0


def untaught(checkpoint: Checkpoint, layers: int, rank: int = 16) -> Reader:
    """A reader whose adapters change nothing yet."""
    config, chance = read_config(checkpoint.folder()), np.random.default_rng(0)
    with tensors_of(checkpoint) as tensor:
        names = projection_names(config["num_hidden_layers"], layers)
        shapes = [tensor(f"{name}.weight").shape for name in names]
    adapters = Adapters(
        tuple(chance.normal(0, ins**-0.5, (ins, rank)).astype(np.float16) for _, ins in shapes),
        tuple(np.zeros((rank, outs), np.float16) for outs, _ in shapes),
    )
    heads = np.zeros((config["hidden_size"] + len(NAMES) + 1, 3))
    heads[-1] = -3, 0, -2
    return Reader(checkpoint, adapters, np.zeros((len(NAMES), config["hidden_size"])), heads)


def _padded(rows: Tensor) -> Tensor:
    """oneDNN compiles a kernel for each shape, so there should be few."""
    return functional.pad(rows, (0, 0, 0, -len(rows) % 32))


class _Network:
    """The same computation as ``encoder.graph.write_adapted``, for several pages at once."""

    def __init__(self, reader: Reader) -> None:
        config = read_config(reader.checkpoint.folder())
        self.positions = reader.encoder.graphs.positions
        self.heads, self.epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        fast = torch.cpu._is_avx512_bf16_supported()  # Elsewhere bf16 is slower than fp32.
        self.dtype = torch.bfloat16 if fast else torch.float32
        first = lower_depth(config["num_hidden_layers"])
        parts = (*PROJECTIONS, "attention.output.LayerNorm", "output.LayerNorm")
        with tensors_of(reader.checkpoint) as tensor:
            table = position_table(lambda name: np.asarray(tensor(name), "f4"), self.epsilon)
            self.layers = [
                {
                    part: [
                        torch.tensor(tensor(f"deberta.encoder.layer.{n}.{part}.{kind}")).to(
                            self.dtype
                        )
                        for kind in ("weight", "bias")
                    ]
                    for part in parts
                }
                for n in range(first, first + reader.adapters.layers)
            ]
        rows = torch.tensor(table).to(self.dtype)
        self.tables = [
            [self.per_head(functional.linear(rows, *layer[part])) for part in PROJECTIONS[:2]]
            for layer in self.layers
        ]

        def learned(array: Any) -> Tensor:
            return torch.tensor(np.asarray(array, np.float32), requires_grad=True)

        self.gain = np.ones((len(reader.heads), 1), np.float32)
        self.gain[-len(NAMES) - 1 :] = _CLUE_GAIN
        self.down, self.up = (
            [*map(learned, a)] for a in (reader.adapters.down, reader.adapters.up)
        )
        self.inlet, self.outlet = learned(reader.inlet), learned(reader.heads / self.gain)

    @property
    def parameters(self) -> list[Tensor]:
        return [*self.down, *self.up, self.inlet, self.outlet]

    def as_reader(self, reader: Reader) -> Reader:
        *factors, inlet, outlet = (tensor.detach().numpy() for tensor in self.parameters)
        halves = tuple(factor.astype(np.float16) for factor in factors)
        adapters = Adapters(halves[: len(self.down)], halves[len(self.down) :])
        return replace(
            reader, adapters=adapters, inlet=inlet.astype(np.float16), heads=outlet * self.gain
        )

    def per_head(self, rows: Tensor) -> Tensor:
        return rows.float().unflatten(1, (self.heads, -1)).transpose(0, 1)

    def project(self, rows: Tensor, layer: int, part: int) -> Tensor:
        down, up = (f[layer * len(PROJECTIONS) + part].to(self.dtype) for f in (self.down, self.up))
        own = functional.linear(rows, *self.layers[layer][PROJECTIONS[part]])
        return torch.addmm(own, rows @ down, up)

    def attend(self, layer: int, own: Sequence[Tensor], evidence: Sequence[Tensor]) -> Tensor:
        (query, key, value), (far_key, far_value) = (
            map(self.per_head, own),
            map(self.per_head, evidence),
        )
        position_query, position_key = self.tables[layer]
        buckets = torch.tensor(self.positions.in_a_row(query.shape[1]).astype(np.int64))
        used, far = slice(int(buckets.min()), int(buckets.max()) + 1), [self.positions.of_evidence]
        buckets = (buckets - used.start).expand(self.heads, -1, -1)
        scale = (3 * query.shape[2]) ** -0.5
        query = query * scale
        near = query @ key.mT + (query @ position_key[:, used].mT).gather(2, buckets)
        near = near + (position_query[:, used] * scale @ key.mT).gather(1, buckets)
        distant = torch.baddbmm(
            query @ position_key[:, far].mT, query + position_query[:, far] * scale, far_key.mT
        )
        shares = torch.cat([distant, near], 2).softmax(2)
        return (shares @ torch.cat([far_value, value], 1)).transpose(0, 1).flatten(1)

    def normalise(self, rows: Tensor, layer: int, part: str) -> Tensor:
        return functional.layer_norm(rows, rows.shape[1:], *self.layers[layer][part], self.epsilon)

    def odds(self, lessons: Sequence[Lesson], states: LowerStates) -> Tensor:
        """The heads' log-odds for each rising token of each page."""
        pages = [page for lesson in lessons for page in lesson.pages]
        lower = [states.of(page.tokens) for page in pages]
        ups = [rising(len(x), p.tokens.hypothesis_start) for x, p in zip(lower, pages, strict=True)]
        own, far = ([int((up == side).sum()) for up in ups] for side in (True, False))
        rows, evidence = (
            torch.from_numpy(
                np.concatenate([x[up == side] for x, up in zip(lower, ups, strict=True)])
            )
            for side in (True, False)
        )
        clues = torch.from_numpy(np.concatenate([page.clues for page in pages]))
        rows = _padded((rows + clues @ self.inlet).to(self.dtype))
        evidence, total = _padded(evidence.to(self.dtype)), 0
        for n in range(len(self.layers)):
            mine = [self.project(rows, n, part)[: sum(own)].split(own) for part in (0, 1, 2)]
            theirs = [self.project(evidence, n, part)[: sum(far)].split(far) for part in (1, 2)]
            by_page = zip(zip(*mine, strict=True), zip(*theirs, strict=True), strict=True)
            mixed = _padded(torch.cat([self.attend(n, *each) for each in by_page]).to(self.dtype))
            rows = self.normalise(rows + self.project(mixed, n, 3), n, "attention.output.LayerNorm")
            inner = functional.gelu(self.project(rows, n, 4))
            rows = self.normalise(rows + self.project(inner, n, 5), n, "output.LayerNorm")
            total = total + rows.float()
        mean: Tensor = total / len(self.layers)
        features = torch.cat([mean[: sum(own)], clues, torch.ones(sum(own), 1)], 1)
        return features @ (self.outlet * torch.from_numpy(self.gain))


def _loss(odds: Tensor, lesson: Lesson) -> Tensor:
    def surprise(logits: Tensor, truth: Any) -> Tensor:
        target = torch.as_tensor(truth, dtype=torch.float32).expand_as(logits)
        return functional.binary_cross_entropy_with_logits(logits, target, reduction="sum")

    def pooled(doubts: Tensor) -> Tensor:
        return (SHARPNESS * doubts).logsumexp(-1) / SHARPNESS

    belongs, placed = lesson.belongs, lesson.placed
    doubts = odds[:, DOUBT].masked_fill(torch.from_numpy(~belongs), -1e4)  # By claim and token.
    if lesson.wrong is None:
        loss = 2 * CLAIM_SHARE * surprise(pooled(pooled(doubts)), 1)
        failing = np.arange(len(belongs)) == int(pooled(doubts).argmax())
    else:
        failing = (belongs & lesson.wrong).any(1)
        loss = TOKEN_SHARE * surprise(odds[placed, DOUBT], lesson.wrong[placed])
        loss = loss + CLAIM_SHARE * surprise(pooled(doubts), failing)
    if lesson.contradicted is not None:
        against = doubts[failing].detach().softmax(1) @ odds[:, CONTRADICTION]
        loss = loss + 0.3 * CLAIM_SHARE * surprise(against, lesson.contradicted)
    if lesson.aside is not None:
        loss = loss + 0.5 * TOKEN_SHARE * surprise(odds[placed, ASIDE], lesson.aside[placed])
    return lesson.weight * loss


def _batches(lessons: Sequence[Lesson], schedule: Schedule) -> list[list[Lesson]]:
    chance, count = random.Random(schedule.seed), len(lessons)
    order = [x for _ in range(math.ceil(schedule.epochs)) for x in chance.sample(lessons, count)]
    batches: list[list[Lesson]] = []
    tokens = sum(len(lesson.claim_of) for lesson in lessons)
    size = most = min(_BATCH_TOKENS, tokens // _FEWEST_BATCHES)
    for lesson in order[: round(schedule.epochs * count)]:
        if size + len(lesson.claim_of) / 2 >= most:
            batches.append([])
            size = 0
        batches[-1].append(lesson)
        size += len(lesson.claim_of)
    return batches


def adapt(
    reader: Reader,
    lessons: Sequence[Lesson],
    states: LowerStates,
    schedule: Schedule,
    progress: Callable[[int, int], None],
    resume: Path | None = None,
) -> Reader:
    """Go on from the reader's own weights. With ``resume``, progress is kept in that file."""
    torch.set_num_threads(reader.runtime.cores)
    network, batches, done = _Network(reader), _batches(lessons, schedule), 0
    rates = schedule.adapter_rate, schedule.head_rate
    groups = network.parameters[:-1], network.parameters[-1:]
    optimiser = torch.optim.AdamW([{"params": g} for g in groups], betas=(0.9, 0.99), fused=True)
    if resume and resume.exists():
        done, values, moments = torch.load(resume, weights_only=True)
        optimiser.load_state_dict(moments)
        for parameter, value in zip(network.parameters, values, strict=True):
            parameter.data.copy_(value)
    warm_up = min(_WARM_UP, 1 + len(batches) // 10)
    for step, batch in enumerate(batches[done:], done + 1):
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(step / warm_up, 1 - (step - 1) / len(batches))
        odds = network.odds(batch, states).split([len(lesson.claim_of) for lesson in batch])
        torch.stack([_loss(*each) for each in zip(odds, batch, strict=True)]).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters, 20.0)
        optimiser.step()
        optimiser.zero_grad()
        if resume and (step % _SAVE_EVERY == 0 or step == len(batches)):
            torch.save(
                (step, network.parameters, optimiser.state_dict()), resume.with_suffix(".new")
            )
            resume.with_suffix(".new").replace(resume)
        progress(step, len(batches))
    return network.as_reader(reader)
