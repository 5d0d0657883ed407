"""Build data/tagger.json.gz from Brill's lexicon and context rules, as TextBlob ships them.

Usage: pip install textblob && python scripts/build_tagger.py
"""

import gzip
import json
from collections import defaultdict
from importlib.resources import files

from entails.core.resources import DATA


def rows(name: str) -> list[list[str]]:
    lines = (files("textblob") / "en" / name).read_text("utf-8").splitlines()
    return [line.split() for line in lines if line.strip() and not line.startswith(";;;")]


def main() -> None:
    lexicon = defaultdict(list)
    for word, tag, *_ in rows("en-lexicon.txt"):
        if not any(letter.isdigit() for letter in word):
            lexicon[tag.partition("|")[0]].append(word)
    content = {
        "lexicon": {tag: " ".join(words) for tag, words in lexicon.items()},
        "rules": rows("en-context.txt"),
    }
    (DATA / "tagger.json.gz").write_bytes(gzip.compress(json.dumps(content).encode(), mtime=0))


if __name__ == "__main__":
    main()
