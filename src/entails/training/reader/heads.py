"""Refit a reader's doubt on a user's answers, with no torch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from entails.core.labels import Matrix, sigmoid
from entails.members.probe import soft_maxima
from entails.members.reader import DOUBT, SHARPNESS, Reader
from entails.training.reader.calibrating import Seen
from entails.training.reader.lessons import TOKEN_SHARE, Flags

_PENALTY = 2.0  # On each step away from the reader's own weights, which know more than few rows.
_STEPS = 40


class HeadFitter:
    def __init__(self, reader: Reader, seen: Sequence[Seen]) -> None:
        self._reader, lessons = reader, [each.lesson for each in seen]
        judged = [lesson.claim_of >= 0 for lesson in lessons]
        self._tokens = np.concatenate(
            [each.features[own] for each, own in zip(seen, judged, strict=True)], dtype=np.float32
        )
        self._lengths = np.array([own.sum() for own in judged])
        self._claims = np.array([len(lesson.belongs) for lesson in lessons])
        self._failing = np.array([not lesson.entailed for lesson in lessons])
        self._located = np.array([lesson.wrong is not None for lesson in lessons])
        self._wrong = np.concatenate(
            [
                (own & False if lesson.wrong is None else lesson.wrong)[own]
                for lesson, own in zip(lessons, judged, strict=True)
            ]
        )
        # Faithful words alone would teach it to doubt nothing.
        self._located &= bool(self._wrong.any())
        self._start = self._tokens @ reader.heads[:, DOUBT].astype(np.float32)
        sample = self._tokens[:: 1 + len(self._tokens) // 20_000]
        self._mean, self._unit = sample.mean(0), 0.1 / (sample.std(0) + 0.05)
        self._tokens -= self._mean

    def fit(self, rows: Flags) -> Reader:
        """On those of the answers, through the reader's own calibration."""
        from scipy.optimize import minimize

        calibration, lengths = self._reader.calibration, self._lengths
        slope, bias = calibration.answer
        shares = TOKEN_SHARE * (rows & self._located).repeat(lengths)

        def loss(point: Matrix) -> tuple[float, Matrix]:
            change = self._tokens @ (point[1:] * self._unit).astype(np.float32)
            doubts = self._start + change.astype(float) + point[0]
            worst, parts = soft_maxima(SHARPNESS * doubts, lengths)
            odds = slope * worst / SHARPNESS + calibration.length * np.log(self._claims) + bias
            errors = (slope * rows * (sigmoid(odds) - self._failing)).repeat(lengths) * parts
            errors += shares * (sigmoid(doubts) - self._wrong)
            penalty = np.concatenate([point[:1], _PENALTY * point[1:]])
            value = rows @ np.logaddexp(0, np.where(self._failing, -odds, odds))
            value += shares @ np.logaddexp(0, np.where(self._wrong, -doubts, doubts))
            slopes = errors.astype(np.float32) @ self._tokens * self._unit
            return value + penalty @ point / 2, penalty + np.concatenate([[errors.sum()], slopes])

        start = np.zeros(1 + len(self._mean))
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
        heads = self._reader.heads.astype(np.float32)
        heads[:, DOUBT] += best[1:] * self._unit
        heads[-1, DOUBT] += best[0] - best[1:] * self._unit @ self._mean
        return replace(self._reader, heads=heads)
