import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, cli

import entails
from entails.encoder.checkpoints import PINNED, XSMALL
from entails.encoder.runner import Runtime, shared_encoder

RECORDED = json.loads((Path(__file__).parents[1] / "data" / "transformers_logits.json").read_text())


def copy_of_checkpoint(folder, **config):
    folder.mkdir()
    for file in XSMALL.folder().iterdir():
        if file.name != "config.json":
            (folder / file.name).symlink_to(file.resolve())
    own = json.loads((XSMALL.folder() / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(own | config))
    return folder


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ENTAILS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("name", RECORDED["logits"])
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("int8", 0.35)])
def test_logits_match_those_recorded_from_transformers(name, precision, tolerance):
    encoder = shared_encoder(PINNED[name], Runtime(precision=precision))
    logits = [output.logits for output in encoder.read(list(map(tuple, RECORDED["pairs"])))]
    np.testing.assert_allclose(logits, RECORDED["logits"][name], atol=tolerance)


@pytest.mark.parametrize("marker", ["[SEP]", "［SEP］", "[CLS]", "[PAD]", "[MASK]"])
def test_control_tokens_in_text_stay_text(marker):
    tokenizer = shared_encoder(XSMALL, Runtime()).backend.tokenizer
    [[tokens]] = tokenizer.encode(f"a {marker} b{marker}", f"{marker} c")
    assert [i for i in tokens.ids if i in (0, 1, 2, 128000)] == [1, 2, 2]


def test_input_past_the_window_is_covered_not_cut():
    encoder = shared_encoder(XSMALL, Runtime())
    text = "The clerk filed a form. " * 130 + "The vault holds gold."
    assert len(encoder.backend.tokenizer.encode(text, "The vault holds gold.")[0]) > 1
    assert encoder.read([(text, "The vault holds gold.")])[0].logits.argmax() == 0


def test_a_preset_runs_each_input_once(small, monkeypatch):
    backend, seen = small.members[0].encoder.backend, []
    run = backend.run
    monkeypatch.setattr(
        backend, "run", lambda batches: seen.extend(t for b in batches for t in b) or run(batches)
    )
    long = " ".join(f"Gate {n} of the old depot is painted green." for n in range(30))
    list(small.judge_many([("A wren sang.", "A bird sang."), (long, "The depot has green gates.")]))
    assert len(seen) == len(set(seen)) > 2


def test_label_order_comes_from_the_checkpoint(tmp_path, own_cache):
    swapped = {"0": "ENTAILMENT", "1": "Contradiction", "2": "neutral"}
    judge = entails.load(copy_of_checkpoint(tmp_path / "model", id2label=swapped))
    assert judge.judge("The lid is red.", "The lid is red.").label == "contradiction"


def test_unknown_label_names_are_an_error(tmp_path):
    folder = copy_of_checkpoint(tmp_path / "model", id2label={i: f"LABEL_{i}" for i in range(3)})
    with pytest.raises(entails.ModelError, match=r"LABEL_0.*id2label"):
        entails.load(folder)


def test_offline_with_no_copy_says_what_to_do(tmp_path, own_cache):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = cli("judge", "A cat.", "A cat.", "-m", "small", code=2, env=offline)
    assert "--model classic" in done.stderr


def test_a_killed_build_and_two_first_runs_leave_nothing_broken(own_cache):
    command = [*COMMAND, "judge", "A cat sat.", "An animal sat.", "-m", "small", "--json"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as first:
        while first.poll() is None and not list(own_cache.glob("*.partial/lower.bin")):
            pass
        first.kill()
    assert list(own_cache.glob("*.partial"))
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [json.loads(run.communicate()[0])["label"] for run in runs] == ["entailment"] * 2
    assert not list(own_cache.glob("*.partial"))


def test_a_preset_gives_the_same_verdict_on_torch():
    torch = pytest.importorskip("torch")
    pair = ("The mill was sold in May after a long dispute.", "The mill changed hands.")
    device = "cuda" if torch.cuda.is_available() else "cpu:0"
    expected = entails.load("base", precision="fp32").judge(*pair).score
    assert entails.load("base", device=device).judge(*pair).score == pytest.approx(
        expected, abs=1e-3
    )


def test_torch_runs_another_architecture(tmp_path):
    torch, transformers = (pytest.importorskip(name) for name in ("torch", "transformers"))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "cat", "sat", "dog", "."]
    tokenizer = transformers.BertTokenizer(vocab={word: i for i, word in enumerate(words)})
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    labels = dict(enumerate(["contradiction", "neutral", "entailment"]))
    config = transformers.BertConfig(
        vocab_size=len(words), id2label=labels, initializer_range=0.5, **sizes
    )
    torch.manual_seed(0)
    model = transformers.BertForSequenceClassification(config).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    expected = (
        model(**tokenizer("a cat sat.", "a dog sat.", return_tensors="pt"))
        .logits.softmax(1)[0, 2]
        .item()
    )
    for device in ["cpu", *["cuda"] * torch.cuda.is_available()]:
        score = entails.load(tmp_path, device=device).judge("a cat sat.", "a dog sat.").score
        assert score == pytest.approx(expected, abs=1e-4)
