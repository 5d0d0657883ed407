"""Refit every preset's members and stacks into src/entails/data. Their readers are kept.

Usage: python scripts/fit_presets.py DATA [PRESET...] [--output FOLDER]

DATA holds rte/, pairs/ and documents/, as docs/results.md describes. No test file is read.
Encoder outputs are kept on disk; the first run takes about an hour on two cores with VNNI.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import classic_recipe
from output_cache import keep_outputs
from preset_recipes import EDITED_WEIGHT, RECIPES, Corpus, multilingual

import entails
from entails.core.resources import DATA, PRESETS


def refitted(data: Path, name: str) -> entails.Judge:
    if name == "classic":
        judge = classic_recipe.fit(data)
    elif name == "multilingual":
        judge = multilingual(data)
    else:
        judge = Corpus(data).fit(RECIPES[name], EDITED_WEIGHT[name]).judge
    return replace(judge, name=name, reader=entails.load(name).reader)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("presets", nargs="*", default=PRESETS)
    parser.add_argument("--output", type=Path, default=DATA)
    given = parser.parse_intermixed_args()
    keep_outputs()
    for preset in given.presets:
        refitted(given.data, preset).save(given.output / preset)
        print(f"Fitted {preset}", flush=True)
