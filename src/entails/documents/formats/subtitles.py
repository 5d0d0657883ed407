"""SubRip and WebVTT captions as running text, since a sentence seldom ends with its cue."""

import html
import re
from collections.abc import Iterator

from entails.documents.formats.parts import Piece, Text

_TIME = r"(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,]\d+)?"
TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]+)>")
_STYLE = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_TURN = re.compile(r"(?:>>|[-–](?!\d))\s*")
_PAUSE = 4  # Seconds of silence that part two paragraphs.


def _seconds(clock: tuple[str, ...]) -> int:
    return sum(int(count or 0) * unit for count, unit in zip(clock, (3600, 60, 1), strict=True))


def _spoken(lines: list[str]) -> Iterator[tuple[int, str, bool]]:
    """Each line of a cue, with its number, and whether a pause comes before it."""
    in_cue, paused, ended = False, False, 0
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        after_gap = number > 1 and not lines[number - 2].strip()
        if timing := TIMING.match(line):
            paused, in_cue = _seconds(timing.groups()[:3]) - ended >= _PAUSE, True
            ended = _seconds(timing.groups()[3:])
        elif after_gap and re.match(r"(?:NOTE|STYLE|REGION)\b", line):
            in_cue = False
        elif TIMING.match(following) and (after_gap or line.strip().isdigit()):
            continue  # The next cue's name.
        elif in_cue and line.strip():
            yield number, line, paused
            paused = False


def read(text: str) -> Iterator[Text]:
    part, speaker, last = Text([]), "", ""
    lines = re.split(r"\r\n?|\n", text)
    for number, line, paused in _spoken(lines):
        words = " ".join(html.unescape(_STYLE.sub("", line)).split())
        voice = _VOICE.search(line)
        name = voice[1].strip() if voice else speaker
        if not words or (words == last and name == speaker):  # Rolling captions repeat a line.
            continue
        turn = _TURN.match(words)
        if turn or name != speaker or (paused and last.endswith((".", "!", "?"))):
            yield part
            part = Text([])
        said = words[turn.end() :] if turn else words
        opens = not part.pieces or last.endswith((".", "!", "?"))
        said = f"{name}: {said}" if voice and opens else said
        if part.pieces:
            part.pieces.append(Piece(" ", part.pieces[-1].place))
        part.pieces.append(Piece(said, number))
        speaker, last = name, words
    yield part
