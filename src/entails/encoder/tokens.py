"""Text to token ids: control tokens in the text stay text, and nothing is cut."""

from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from entails.core.errors import ModelError


class Tokens(NamedTuple):
    """One model input."""

    ids: tuple[int, ...]
    hypothesis_start: int


def _windows(ids: list[int], size: int) -> list[list[int]]:
    """Cover ``ids`` with windows that overlap by a quarter."""
    if len(ids) <= size:
        return [ids]
    starts = [*range(0, len(ids) - size, max(1, size * 3 // 4)), len(ids) - size]
    return [ids[start : start + size] for start in starts]


class PairTokenizer:
    def __init__(self, definition: Path | str, window: int) -> None:
        """``definition`` is a tokenizer.json, as a path or as its content."""
        try:
            content = definition if isinstance(definition, str) else definition.read_text("utf-8")
            self._tokenizer = tokenizer = Tokenizer.from_str(content)
        except Exception as error:  # tokenizers raises plain Exception.
            raise ModelError(f"The checkpoint's tokenizer.json cannot be read: {error}") from error
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True

        sample = tokenizer.encode("a", "a")
        text, hypothesis = (
            [i for i, side in enumerate(sample.sequence_ids) if side == wanted] for wanted in (0, 1)
        )
        self._before: list[int] = sample.ids[: text[0]]
        self._between: list[int] = sample.ids[text[-1] + 1 : hypothesis[0]]
        self._after: list[int] = sample.ids[hypothesis[-1] + 1 :]
        self._room = window - len(self._before + self._between + self._after)
        self.uses_segments = any(sample.type_ids)

        added = tokenizer.get_added_tokens_decoder().items()
        self._unknown = {
            i for i, token in added if token.special and "unk" in token.content.lower()
        }
        # A unigram vocabulary holds "[SEP]" as an ordinary piece too, so it is spelled out by id.
        self._spelled = {
            index: [i for letter in token.content for i in self._raw(letter)]
            for index, token in added
            if token.special and index not in self._unknown
        }

    def _raw(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _ids(self, text: str) -> list[int]:
        return [i for index in self._raw(text) for i in self._spelled.get(index, (index,))]

    def unknown_letters(self, text: str) -> str:
        """Those that the vocabulary lacks. To the model they are all alike."""
        encoded = self._tokenizer.encode(text, add_special_tokens=False)
        spans = (
            at for i, at in zip(encoded.ids, encoded.offsets, strict=True) if i in self._unknown
        )
        return "".join(
            letter for start, end in spans for letter in text[start:end] if letter.isalpha()
        )

    def whole(
        self, text: str, question: str, hypothesis: str
    ) -> tuple[Tokens, list[tuple[int, int]]]:
        """One input however long, and where in the hypothesis each of its own tokens stands."""
        encoded = self._tokenizer.encode(hypothesis, add_special_tokens=False)
        own = [
            (i, span)
            for index, span in zip(encoded.ids, encoded.offsets, strict=True)
            for i in self._spelled.get(index, (index,))
        ]
        asked = (*self._ids(question), *self._between) if question else ()
        head = (*self._before, *self._ids(text), *self._between, *asked)
        tokens = Tokens((*head, *(i for i, _ in own), *self._after), len(head))
        return tokens, [span for _, span in own]

    def encode(self, text: str, hypothesis: str) -> list[list[Tokens]]:
        """For each window of the hypothesis, an input for each window of the text."""
        text_ids, hypothesis_ids = self._ids(text), self._ids(hypothesis)
        grid = []
        for part in _windows(hypothesis_ids, max(self._room // 2, self._room - len(text_ids))):
            heads = [
                (*self._before, *window, *self._between)
                for window in _windows(text_ids, self._room - len(part))
            ]
            grid.append([Tokens((*head, *part, *self._after), len(head)) for head in heads])
        return grid
