"""Refit the trust in derivations, into src/entails/data/arithmetic.npz. It needs the torch extra.

Usage: python scripts/fit_arithmetic.py DATA   (about seven minutes on one core)

Each quantity of a faithful answer is set against wrong ones in its place: its twins', its
neighbours' in the sources, and others as round. Nothing says which derivation is the true one.
The readers learn from this trust, so refit them afterwards.
"""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import reader_data
import torch
from corpora import Row
from torch.nn import functional
from variations import families

from entails.core.pairs import as_pair
from entails.encoder.checkpoints import MULTILINGUAL, XSMALL
from entails.encoder.runner import Runtime, shared_encoder
from entails.features.foreign_clues import in_english_numbers
from entails.language.arithmetic import trust
from entails.language.arithmetic.derivation import ROLES, Kind, window
from entails.language.arithmetic.measures import SLOTS, Measures
from entails.language.arithmetic.mentions import Mention, mentions, step_of
from entails.language.arithmetic.operands import Operands, key
from entails.language.arithmetic.spans import as_date
from entails.language.arithmetic.tracing import Tracer, calculated, copied, is_article
from entails.language.quantities import CLOCK, DATE
from entails.members.page import written
from entails.training.reader.lessons import windows_of

_WORD, _CONTEXT, _STATE, _INNER = 12, 32, 32, 48
_COMMON = 25  # A word is known if the answers on so many sources have it.
_STATED_SHARE = 0.4  # Of the quantities that the evidence states, which are most.
_PREDICTING, _FLOOR = 0.06, 1e-5
_BATCH, _EPOCHS, _RATE, _DECAY, _DROPPED = 64, 10, 6e-3, 0.3, 0.5


class Scene(NamedTuple):
    doc: str
    answer: str
    evidence: list[str]
    question: str
    twins: dict[str, list[Mention]]
    """The wrong quantities that were written in the place of each."""

    def operands(self) -> Operands:
        return Operands(mentions(self.answer), self.answer, self.evidence, self.question)


def _planted(faithful: Row, twins: Sequence[Row]) -> dict[str, list[Mention]]:
    found, right = defaultdict(list), mentions(faithful["hypothesis"])
    for twin in twins:
        if len(wrong := mentions(twin["hypothesis"])) == len(right):
            changed = [(a, b) for a, b in zip(right, wrong, strict=True) if a.text != b.text]
            if len(changed) == 1 and changed[0][0].dimension == changed[0][1].dimension:
                found[changed[0][0].text].append(changed[0][1])
    return dict(found)


def scenes_of(rows: list[Row], *, english: bool) -> Iterator[Scene]:
    encoder = shared_encoder(XSMALL if english else MULTILINGUAL, Runtime(1))
    for faithful, twins in families(rows):
        if not any(map(str.isnumeric, str(faithful["sources"]))):
            continue
        for each in windows_of(as_pair(faithful), encoder):
            text, passages, question = written(each).to_trace, each.evidence, each.question
            if each.language:
                answer, passages, question = in_english_numbers(text, each)
                text = answer.text
            if mentions(text):
                planted = _planted(faithful, twins) if english else {}
                yield Scene(faithful["doc"], text, [p.text for p in passages], question, planted)


def _miscalculated(target: Mention, chance: random.Random) -> Mention:
    def some(*sizes: float) -> float:
        return chance.choice(sizes) * chance.choice((-1, 1))

    if target.dimension == DATE:
        day = as_date(target, 2001) + timedelta(
            some(1, 2, 3, 5, 7, 10, 14, 30) * (target.day[2] > 0 or 31)
        )
        return target._replace(
            day=(target.day[0] and day.year, day.month, target.day[2] and day.day)
        )
    if target.dimension == CLOCK:
        by = some(30, 60, 60, 120) if target.value % 30 == 0 else some(5, 10, 15, 20, 30, 60)
        return target._replace(value=(target.value + by) % 1440)
    if target.is_year:
        return target._replace(value=target.value + some(1, 1, 2, 3, 5, 10))
    fives = target.value / target.step % 5 == 0 and target.value > 10 * target.step
    step = target.step * (5 if fives else 1)
    steps = max(1, round(target.value * chance.uniform(0.02, 0.55) / step))
    value = round(target.value + some(steps, steps, 1, 2) * step, 6)
    finer = target.step < 1 or target.step == 5 or value <= 0
    return target._replace(value=value, step=target.step if finer else step_of("", value))


def _wrong(
    target: Mention, scene: Scene, operands: Operands, chance: random.Random
) -> list[Mention]:
    alike = [m for m, given in zip(operands.mentions, operands.given, strict=True) if given]
    alike = [m for m in alike if m.unit == target.unit and m.is_year == target.is_year]
    alike = [m for m in alike if target.value / 5 <= m.value <= 5 * target.value or m.is_moment]
    others = scene.twins.get(target.text, []) * 2 + chance.sample(alike, bool(alike))
    others += [_miscalculated(target, chance) for _ in range(3)]
    low, high = window(target)
    return [
        target._replace(value=m.value, step=m.step, day=m.day, unit=m.unit)
        for m in others
        if key(m) != key(target) and (m.is_moment or (m.value > 0 and not low <= m.value <= high))
    ]


class Example(NamedTuple):
    """One quantity. Its first value is the true one."""

    setting: tuple[np.ndarray, ...]
    weights: np.ndarray
    values: np.ndarray
    """For each derivation, the value that it gives."""
    forms: list[str]
    derivations: tuple[np.ndarray, ...]


def examples(scene: Scene, network: trust.Network, chance: random.Random) -> Iterator[Example]:
    tracer = Tracer(operands := scene.operands(), network)
    count = len(operands.targets)
    searches = [tracer.search(number, np.zeros(count, bool)) for number in range(count)]
    stated = np.array([any(how.kind is Kind.STATED for how in copied(s)) for s in searches])
    for number, target in enumerate(operands.targets):
        if is_article(target) or (stated[number] and chance.random() > _STATED_SHARE):
            continue
        known = np.array([at < number or chance.random() < 0.3 for at in range(count)])
        search = tracer.search(number, known & ~stated)
        wrong = Counter(_wrong(target, scene, operands, chance))
        values, found, measured = [], [], []
        for at, value in enumerate((target, *wrong)):
            own = search._replace(target=value)
            if some := tracer.likeliest(number, copied(own) + calculated(own)):
                values += [at] * len(some)
                found += some
                measured.append(tracer.measures.of_derivations(value, some))
        if wrong and found:
            used, measures = map(np.concatenate, zip(*measured, strict=True))
            about, said, each, beside, hidden = tracer.inputs
            yield Example(
                (about[number], said[number], each[number].astype("f2"), beside, hidden[number]),
                np.array([wrong.total(), *wrong.values()], "f4") / wrong.total(),
                np.array(values),
                [how.form for how in found],
                (network.coded(found)[1], used, measures.astype("f2")),
            )


def untaught(scenes: Sequence[Scene]) -> trust.Network:
    """It takes the operands that share most words with their target to be the most relevant."""
    seen = defaultdict(set)
    for scene in scenes:
        operands = scene.operands()
        lists = [*map(trust.words_of_operand, operands.mentions)]
        for each in lists + [trust.words_of_target(m, operands) for m in operands.targets]:
            for word in each:
                seen[word].add(scene.doc)
    words = sorted(word for word, docs in seen.items() if len(docs) >= _COMMON)
    measures, forms = Measures(operands), 160
    target, operand = measures.of_targets().shape[-1], measures.of_operands().shape[-1]
    shapes = {
        **{"words": (len(words) + 1, _WORD), "said": (_WORD, _CONTEXT), "beside": (_WORD, _STATE)},
        **{"target": (target, _CONTEXT), "context_bias": (_CONTEXT,), "unexplained": (_CONTEXT,)},
        **{"operand": (operand, _STATE), "context": (_CONTEXT, _STATE)},
        **{"roles": (_STATE, len(ROLES)), "direct": (operand, len(ROLES))},
        **{"prior": (_CONTEXT, forms), "prior_bias": (forms,), "forms": (forms, _INNER)},
        **{"states": (SLOTS * _STATE, _INNER), "measures": (Measures.WIDTH, _INNER)},
        **{"relevance": (SLOTS, _INNER), "scene": (_CONTEXT, _INNER)},
        **{"linear": (Measures.WIDTH,), "out": (_INNER,)},
    }
    chance = np.random.default_rng(0)
    weights = {name: chance.normal(0, 0.06, shape).astype("f4") for name, shape in shapes.items()}
    weights["words"][0] = 0
    weights["direct"][[1, 2]] += 1.5  # Those of the question and the answer.
    weights["direct"][-16:] += 0.3
    weights["linear"][[0, 4, 11]] += -2, 4, 4  # For being rounded, rare, and of many operands.
    return trust.Network(weights, {word: at for at, word in enumerate(words, 1)}, {})


def _batch(some: Sequence[Example], forms: dict[str, int]) -> tuple[torch.Tensor, ...]:
    def padded(rows: Sequence[np.ndarray], fill: float = 0) -> np.ndarray:
        table = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), fill, rows[0].dtype)
        for line, row in zip(table, rows, strict=True):
            line[: len(row)] = row
        return table

    *setting, hidden = zip(*(each.setting for each in some), strict=True)
    arrays = (
        *map(padded, setting),
        padded(hidden, trust.HIDDEN),
        np.repeat(np.arange(len(some)), [len(each.values) for each in some]),
        np.array([forms.get(form, 0) for each in some for form in each.forms]),
        *map(np.concatenate, zip(*(each.derivations for each in some), strict=True)),
        np.concatenate([each.values for each in some]),
        padded([each.weights for each in some]),
    )
    return tuple(torch.from_numpy(a.astype("f4") if a.dtype.kind == "f" else a) for a in arrays)


def _loss(network: trust.Network, batch: Sequence[torch.Tensor], *, learning: bool) -> torch.Tensor:
    """Of telling true values from wrong ones; while learning, of predicting the true one too."""
    about, said, each, beside, hidden, of, *derivations, values, weights = batch
    if learning:
        said, beside = (words * (torch.rand(words.shape) >= _DROPPED) for words in (said, beside))
        kept = network.weights["words"] / (1 - _DROPPED)
        network = replace(network, weights={**network.weights, "words": kept})
    setting = network.setting(about, said, each, beside, hidden)
    priors, odds = (each.clip(max=30).exp() for each in network.odds(setting, of, *derivations))
    priors = torch.full(weights.shape, _FLOOR).index_put((of, values), priors, accumulate=True)
    unexplained = network.unexplained(setting).exp()[:, None].expand(weights.shape)
    odds = unexplained.index_put((of, values), odds, accumulate=True).log()
    truth = (torch.arange(odds.shape[1]) == 0).float().expand(odds.shape)
    wrong = functional.binary_cross_entropy_with_logits(odds, truth, weights, reduction="sum") / 2
    return wrong - _PREDICTING * priors[:, 0].log().sum() * learning


def fitted(start: trust.Network, taught: list[Example], held_out: list[Example]) -> trust.Network:
    torch.manual_seed(0)
    names = sorted({form for each in taught for form in each.forms})
    forms, chance = {form: at for at, form in enumerate(names, 1)}, random.Random(0)
    weights = {name: torch.tensor(each, requires_grad=True) for name, each in start.weights.items()}
    network = trust.Network(weights, start.words, forms, torch.log_softmax)
    optimiser = torch.optim.AdamW(weights.values(), _RATE, weight_decay=_DECAY, fused=True)
    steps = _EPOCHS * -(-len(taught) // _BATCH)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, steps, pct_start=0.1)
    for _ in range(_EPOCHS):
        order = sorted(taught, key=lambda each: len(each.setting[2]) * chance.uniform(1, 1.5))
        starts, total = range(0, len(order), _BATCH), 0.0
        for at in chance.sample(starts, len(starts)):
            loss = _loss(network, _batch(order[at : at + _BATCH], forms), learning=True)
            loss.backward()
            weights["words"].grad[0] = 0
            optimiser.step()
            optimiser.zero_grad()
            rates.step()
            total += loss.item() / len(taught)
        with torch.no_grad():
            held = _loss(network, _batch(held_out, forms), learning=False) / len(held_out)
        print(f"Loss {total:.4f}; held out {held:.4f}", flush=True)
    return replace(start, weights={n: w.detach().numpy() for n, w in weights.items()}, forms=forms)


def save(network: trust.Network) -> None:
    weights = {name: each.astype(np.float16) for name, each in network.weights.items()}
    names = {"known_words": list(network.words), "known_forms": list(network.forms)}
    np.savez_compressed(trust.FILE, **weights, **names)


def scenes_to(data: Path, side: str) -> list[Scene]:
    return [
        scene
        for name in (*reader_data.ANSWERS, *reader_data.ABROAD)
        for scene in scenes_of(
            reader_data.part(data, name, side), english=name in reader_data.ANSWERS
        )
    ]


if __name__ == "__main__":
    torch.set_num_threads(1)
    sides = [
        scenes_to(Path(sys.argv[1]), side) for side in (reader_data.FIT, reader_data.CALIBRATE)
    ]
    network = first = untaught(sides[0])
    for share in (8, 1):  # The first round finds which operands are worth trying.
        draw = random.Random(share)
        both = ([e for s in side[::share] for e in examples(s, network, draw)] for side in sides)
        network = fitted(first, *both)
    save(network)
