import json
from pathlib import Path

import pytest

import entails

RECORDED = json.loads((Path(__file__).parents[1] / "data" / "preset_scores.json").read_bytes())


@pytest.mark.parametrize("preset", RECORDED["scores"])
def test_each_preset_gives_its_recorded_scores(preset):
    scores = [verdict.score for verdict in entails.load(preset).judge_many(RECORDED["pairs"])]
    assert scores == pytest.approx(RECORDED["scores"][preset], abs=0.03)


def test_the_default_is_large_on_its_own_checkpoint():
    judge = entails.load()
    assert judge.name == "large"
    assert len({part.checkpoint for part in judge.neural}) == 1
