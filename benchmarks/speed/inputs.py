"""What is timed: seeded samples of public sets; or, without them, of the repository's scenes."""

import json
import random
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import corpora
import scenes
from corpora import Row

_RAGTRUTH = [f"ragtruth_{task}_train" for task in ("qa", "summary", "data2txt")]
_PAGES = ("qags_cnndm", "qags_xsum", "defacto_dev", "expertqa_dev", "wice_test")


def _drawn(rows: list[Row], count: int, seed: int = 1) -> list[Row]:
    """Only what a user would give. If rows must repeat, a tag keeps each text distinct."""
    rows = random.Random(seed).sample(rows, min(count, len(rows)))
    drawn = []
    for number, row in enumerate(islice(cycle(rows), count)):
        text = row.get("text") or "\n\n".join(row["sources"])
        text += f" (x{number})" if number >= len(rows) else ""
        asked = {"question": row["question"]} if row.get("question") else {}
        drawn.append({"text": text, "hypothesis": row["hypothesis"], "label": row["label"]} | asked)
    return drawn


@dataclass(frozen=True)
class Inputs:
    data: Path | None
    scale: float
    scratch: Path

    def scaled(self, count: int, least: int = 2) -> int:
        return max(round(count * self.scale), least)

    def _rows(self, *names: str, english: bool = True) -> list[Row]:
        if self.data:
            return [row for name in names for row in corpora.whole(self.data, name)]
        return scenes.every(english=english)

    def answers(self, count: int) -> list[Row]:
        return _drawn(self._rows(*_RAGTRUTH), count)

    def chats(self, count: int) -> list[Row]:
        return _drawn(self._rows("answers_dev"), count)

    def foreign(self, count: int) -> list[Row]:
        return _drawn(self._rows("languages_dev", english=False), count)

    def pairs(self, count: int, *names: str) -> list[Row]:
        rows = self._rows(*(names or ["rte2_test"]))
        if not self.data:  # The start of a source, and the first sentence of an answer.
            rows = [
                {
                    "text": " ".join(row["sources"][0].split()[:40]),
                    "hypothesis": row["hypothesis"].split("\n")[0].split(". ")[0],
                    "label": row["label"],
                }
                for row in rows
                if row["sources"]
            ]
        return _drawn(rows, count)

    def long_claims(self, count: int) -> list[Row]:
        return _drawn(self._rows("wice_test"), count)

    def pages(self) -> list[str]:
        """Distinct English articles and web pages, in no order."""
        from entails import Sources

        rows = self._rows(*_PAGES)
        texts = {text for row in rows for text in row.get("sources", [row.get("text")])}
        shuffled = random.Random(0).sample(sorted(texts), len(texts))
        return [text for text in shuffled if text.strip() and Sources(text).languages == ["en"]]

    def write(self, name: str, content: str | Iterable[Row]) -> Path:
        with (path := self.scratch / name).open("w", encoding="utf-8") as file:
            rows = (json.dumps(row) + "\n" for row in content)
            file.writelines([content] if isinstance(content, str) else rows)
        return path
