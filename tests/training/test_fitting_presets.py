"""The parts of scripts/fit_readers.py: its data, a teacher, and a fit of the lower layers."""

import random
from dataclasses import replace

import numpy as np
import pytest
import scenes
import variations
from conftest import made_up_rows

import entails
from entails.encoder.checkpoints import XSMALL
from entails.encoder.runner import Runtime

SCENE = """
=== pool
--- source
The pool opens at 7 am. A swim costs 12 euros, and a lesson 30 euros. Towels are not provided.
--- question
What should I know?
--- answer
⟪Hello!⟫ A swim is 12 euros⟦¦, with a locker⟧. Towels are ⟦not ¦⟧handed out. It opens at ⟦7¦9⟧ am.
"""


def marked(row, key="spans"):
    return [row["hypothesis"][start:end] for start, end in row[key]]


def test_a_scene_gives_a_faithful_row_and_one_for_each_error(tmp_path):
    (file := tmp_path / "one_1.txt").write_text(SCENE, "utf-8")
    rows = scenes.read(file)
    assert [*map(marked, rows)] == [[], [", with a locker"], ["handed"], ["9"]]
    assert all(marked(row, "asides") == ["Hello!"] for row in rows)
    assert marked(variations.with_errors(rows[0], rows[1:])) == [", with a locker", "handed", "9"]
    file.write_text(SCENE.replace("9⟧", "9"), "utf-8")
    with pytest.raises(ValueError, match="one_1/pool"):
        scenes.read(file)


@pytest.mark.parametrize("english", [True, False])
def test_rows_made_from_the_scenes_are_wrong_exactly_where_marked(english):
    rows = variations.answers(scenes.every(english=english), random.Random(0))
    assert len(rows) > 1000
    for row in rows:
        assert (row["label"] == "entailment") == (not row["spans"]), row["id"]
        assert all(0 <= start < end <= len(row["hypothesis"]) for start, end in row["spans"])


def test_a_sample_keeps_a_share_for_answers_that_people_labelled():
    pytest.importorskip("torch")
    import fit_readers

    rows = [({"id": n, "real": n < 50}, 1.0) for n in range(5000)]
    for size, real in ((100, 35), (1000, 50), (None, 50)):
        drawn = [row for row, _ in fit_readers.sample(rows, size, seed=0)]
        assert len({row["id"] for row in drawn}) == (size or 5000)
        assert sum(row["real"] for row in drawn) == real


def test_a_fit_of_the_upper_layers_leaves_the_lower_alone(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    import fit_readers

    from entails.training.reader.adapting import Schedule, untaught

    taught = fit_readers.lessons([(row, 1.0) for row in made_up_rows(24)], XSMALL)
    monkeypatch.setattr(fit_readers, "cache_root", lambda: tmp_path)
    start = replace(untaught(XSMALL, 1, 0), runtime=Runtime(threads=1))
    reader = fit_readers.fit(start, Schedule(1, 2e-3, 5e-3), taught, taught, 0.5, upper=True)
    assert reader.lower.identity == start.lower.identity
    assert all(factor.any() for factor in reader.adapters.up)


def test_a_pupil_learns_from_a_teacher_alone_and_resumes(tmp_path, monkeypatch, small):
    pytest.importorskip("torch")
    import fit_readers

    from entails.training.reader.adapting import Schedule, untaught

    rows = made_up_rows(96)
    labelled = fit_readers.lessons([(row, 1.0) for row in rows[:40]], XSMALL)
    unlabelled = fit_readers.lessons([(row | {"label": None}, 1.0) for row in rows[40:]], XSMALL)
    runtime = Runtime(threads=1)
    taught = fit_readers.with_teacher(
        unlabelled, replace(small.reader, runtime=runtime), unlabelled
    )
    monkeypatch.setattr(fit_readers, "cache_root", lambda: tmp_path)
    start, schedule = replace(untaught(XSMALL, 1, 3), runtime=runtime), Schedule(1, 2e-3, 5e-3)
    reader = fit_readers.fit(start, schedule, taught, labelled)
    assert reader.lower.layers == 3
    assert all(factor.any() for factor in reader.lower.up)

    replace(small, reader=reader).save(tmp_path / "judge")
    fresh = [row | {"text": [row["text"]]} for row in made_up_rows(20, seed=1)]
    assert entails.evaluate(entails.load(tmp_path / "judge"), fresh).models[0].accuracy >= 0.9
    again = fit_readers.fit(start, schedule, taught, labelled)
    assert again.lower.identity == reader.lower.identity
    assert np.array_equal(again.heads, reader.heads)
