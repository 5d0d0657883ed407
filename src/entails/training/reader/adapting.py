"""Fit a reader's adapters and heads with torch. Judging never imports this."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from entails.encoder.adapters import Adapters, projection_names, rising
from entails.encoder.cache import tensors_of
from entails.encoder.checkpoints import Checkpoint, read_config
from entails.encoder.network import Network, padded
from entails.encoder.outputs import lower_depth
from entails.features.clues import NAMES
from entails.members.reader import DOUBT, Reader
from entails.training.reader.lessons import Lesson, LowerStates
from entails.training.reader.loss import loss

Tensor = Any

_UPPER_RANK, _LOWER_RANK = 16, 8
_FEWEST_BATCHES = 30  # In an epoch, so that few rows still make enough steps.
_SORTED_TOGETHER = 150  # Batches' worth of lessons.
_BANDS = 3  # Of length, for each doubling. Within one, lessons go by the length of their answers.
_WARM_UP = 100
_SAVE_EVERY = 50
_CLUE_GAIN = 4.0  # There are few clues beside a state's many numbers, so theirs move faster.


@dataclass(frozen=True)
class Schedule:
    epochs: float
    adapter_rate: float
    head_rate: float
    batch_tokens: int = 2000
    dropout: float = 0.0
    seed: int = 0


def untaught(checkpoint: Checkpoint, upper_layers: int, lower_layers: int) -> Reader:
    """A reader whose adapters change nothing yet."""
    config, chance = read_config(checkpoint.folder()), np.random.default_rng(0)
    middle, width = lower_depth(config["num_hidden_layers"]), config["hidden_size"]

    def adapters(first: int, layers: int, rank: int) -> Adapters:
        with tensors_of(checkpoint) as tensor:
            shapes = [tensor(f"{name}.weight").shape for name in projection_names(first, layers)]
        return Adapters(
            tuple(chance.normal(0, ins**-0.5, (ins, rank)).astype(np.float16) for _, ins in shapes),
            tuple(np.zeros((rank, outs), np.float16) for outs, _ in shapes),
        )

    heads = np.zeros((width + len(NAMES) + 1, 3))
    heads[-1] = -3, 0, -2
    upper = adapters(middle, upper_layers, _UPPER_RANK)
    lower = adapters(middle - lower_layers, lower_layers, _LOWER_RANK)
    return Reader(checkpoint, upper, np.zeros((len(NAMES), width)), heads, lower=lower)


class _Pupil:
    """A reader with gradients. Given its lower layers' ``states``, it leaves those layers alone."""

    def __init__(self, reader: Reader, states: LowerStates | None) -> None:
        torch.set_num_threads(reader.runtime.cores)
        device, self._reader, self._states = reader.runtime.device, reader, states
        fast = device != "cpu" or torch.cpu._is_avx512_bf16_supported()  # Else bf16 is slower.
        self.network = network = Network(
            reader.checkpoint,
            None if states else reader.lower,
            reader.adapters,
            device,
            torch.bfloat16 if fast else torch.float32,
        )
        self._gain = network.tensor(np.ones((len(reader.heads), 1), np.float32))
        self._gain[-len(NAMES) - 1 :] = _CLUE_GAIN
        self._inlet = network.tensor(reader.inlet).float()
        self._outlet = network.tensor(reader.heads).float() / self._gain
        factors = (factor for both in network.factors.values() for factor in both)
        self.parameters = [x.requires_grad_() for x in (*factors, self._inlet, self._outlet)]

    def as_reader(self) -> Reader:
        lower, upper = self.network.adapters()
        return replace(
            self._reader,
            adapters=upper,
            lower=self._reader.lower if self._states else lower,
            inlet=self._inlet.detach().half().cpu().numpy(),
            heads=(self._outlet * self._gain).detach().cpu().numpy(),
        )

    def odds(self, lessons: Sequence[Lesson]) -> Tensor:
        """The heads' log-odds for each rising token of each page."""
        network, tensor = self.network, self.network.tensor
        pages = [page for lesson in lessons for page in lesson.pages]
        if self._states:
            lower = tensor(padded([self._states.of(page.tokens) for page in pages]))
        else:
            lower = network.below([page.tokens for page in pages])
        ups = [rising(len(page.tokens.ids), page.tokens.hypothesis_start) for page in pages]
        places = padded([np.flatnonzero(up) for up in ups], -1)
        present = np.hstack([padded([~up for up in ups]), places >= 0])
        clues = tensor(padded([page.clues for page in pages]))
        rows = lower.take_along_dim(tensor(places.clip(0))[..., None], 1) + clues @ self._inlet
        states = network.above(lower, rows, tensor(present))
        features = torch.cat([states, clues, torch.ones_like(clues[..., :1])], 2)
        odds = (features @ (self._outlet * self._gain)).flatten(0, 1)
        return odds.index_select(0, tensor(np.flatnonzero(places >= 0)))


def _length(lesson: Lesson) -> int:
    return max(len(page.tokens.ids) for page in lesson.pages)


def _packed(lessons: Sequence[Lesson], order: Sequence[int], tokens: int) -> list[list[int]]:
    """Those lessons in batches of about so many tokens, with little padding."""

    def shape(at: int) -> tuple[int, int]:
        band = round(_BANDS * math.log2(_length(lessons[at])))
        return band, (-1) ** band * len(lessons[at].claim_of) // len(lessons[at].pages)

    batches: list[list[int]] = []
    pages = tokens
    for at in sorted(order, key=shape):
        if (pages + len(lessons[at].pages) / 2) * _length(lessons[at]) > tokens:
            batches.append([])
            pages = 0
        batches[-1].append(at)
        pages += len(lessons[at].pages)
    return batches


def _batches(lessons: Sequence[Lesson], schedule: Schedule) -> list[list[int]]:
    chance, count = random.Random(schedule.seed), len(lessons)
    total = sum(len(lesson.pages) * _length(lesson) for lesson in lessons)
    tokens = max(1, min(schedule.batch_tokens, total // _FEWEST_BATCHES))
    size, batches = math.ceil(_SORTED_TOGETHER * tokens * count / total), []
    for epoch in range(math.ceil(schedule.epochs)):
        order = chance.sample(range(count), round(min(schedule.epochs - epoch, 1) * count))
        for start in range(0, len(order), size):
            some = _packed(lessons, order[start : start + size], tokens)
            batches += chance.sample(some, len(some))
    return batches


def token_doubts(reader: Reader, lessons: Sequence[Lesson], tokens: int) -> list[NDArray[Any]]:
    """Of each lesson, in batches of so many tokens. On a GPU that is the quick way to read many."""
    pupil = _Pupil(reader, None)
    found: dict[int, NDArray[Any]] = {}
    with torch.no_grad():
        for batch in _packed(lessons, range(len(lessons)), tokens):
            doubts = pupil.odds([lessons[at] for at in batch])[:, DOUBT].cpu().numpy()
            ends = np.cumsum([len(lessons[at].claim_of) for at in batch])
            found |= zip(batch, np.split(doubts, ends[:-1]), strict=True)
    return [found[at] for at in range(len(lessons))]


def adapt(
    reader: Reader,
    lessons: Sequence[Lesson],
    schedule: Schedule,
    progress: Callable[[int, int], None],
    states: LowerStates | None = None,
    resume: Path | None = None,
) -> Reader:
    """Go on from the reader's own weights: all of them, or with the lower layers' ``states`` only
    those above. With ``resume``, progress is kept in that file."""
    pupil, batches, done = _Pupil(reader, states), _batches(lessons, schedule), 0
    pupil.network.dropout, parameters = schedule.dropout, pupil.parameters
    rates, groups = (schedule.adapter_rate, schedule.head_rate), (parameters[:-1], parameters[-1:])
    optimiser = torch.optim.AdamW([{"params": g} for g in groups], betas=(0.9, 0.99), fused=True)
    if resume and resume.exists():
        done, values, moments = torch.load(resume, pupil.network.device, weights_only=True)
        optimiser.load_state_dict(moments)
        for parameter, value in zip(parameters, values, strict=True):
            parameter.data.copy_(value)
    warm_up = min(_WARM_UP, 1 + len(batches) // 10)
    for step, numbers in enumerate(batches[done:], done + 1):
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(step / warm_up, 1 - (step - 1) / len(batches))
        batch = [lessons[at] for at in numbers]
        loss(pupil.odds(batch), batch).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 20.0)
        optimiser.step()
        optimiser.zero_grad()
        if resume and (step % _SAVE_EVERY == 0 or step == len(batches)):
            torch.save((step, parameters, optimiser.state_dict()), resume.with_suffix(".new"))
            resume.with_suffix(".new").replace(resume)
        progress(step, len(batches))
    return pupil.as_reader()
