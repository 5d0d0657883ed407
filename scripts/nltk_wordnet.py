"""NLTK's reader over WordNet's own files: the oracle for tests, and the peer in benchmarks."""

import shutil
import warnings
from pathlib import Path
from typing import Any

SYSTEM_WORDNET = Path("/usr/share/wordnet")


def nltk_wordnet(scratch: Path) -> Any:
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Only multilingual look-ups need this, and it would want a download."""

    folder = scratch / "wordnet"
    if not folder.exists():
        shutil.copytree(SYSTEM_WORDNET, folder, ignore=shutil.ignore_patterns("bin", "wnres"))
        # Debian leaves out the names of the lexicographer files; similarity does not use them.
        (folder / "lexnames").write_text("".join(f"{n:02}\tfile{n}\t0\n" for n in range(45)))
    nltk.data.path.append(str(scratch))
    with warnings.catch_warnings(action="ignore"):
        return Reader(str(folder), None)
