"""Refit every preset's members and stacks into src/entails/data. Their readers are kept.

Usage: python scripts/fit_presets.py DATA [PRESET...]

DATA holds rte/, pairs/ and documents/, as docs/results.md describes. No test file is read.
Encoder outputs are kept on disk; the first run takes about an hour on two cores with VNNI.
"""

import sys
from dataclasses import replace
from pathlib import Path

import classic_recipe
from output_cache import keep_outputs
from preset_recipes import RECIPES, Corpus, multilingual

import entails
from entails.core.resources import DATA, PRESETS


def main(data: Path, names: list[str]) -> None:
    keep_outputs()
    for name in names:
        if name == "classic":
            judge = classic_recipe.fit(data)
        elif name == "multilingual":
            judge = multilingual(data)
        else:
            corpus = Corpus(data)
            corpus.measure(RECIPES[name])
            judge = corpus.fit(name, RECIPES[name])
        replace(judge, reader=entails.load(name).reader).save(DATA / name)
        print(f"Fitted {name}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(PRESETS))
