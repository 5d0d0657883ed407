"""An answer with its code blanked out, since brackets there are never citations."""

import re

BLANK = "\0"
_FENCE = re.compile(r"^[ \t>]{0,12}(`{3,}(?=[^`\n]*$)|~{3,})", re.MULTILINE)
_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)[^\n]{1,300}?(?<!`)\1(?!`)")


def without_code(answer: str) -> str:
    """The same length as the answer. A fence that is never closed runs to the end."""
    parts, done, opening = [], 0, None
    for fence in _FENCE.finditer(answer):
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]):
            parts += [answer[done : opening.start()], BLANK * (fence.end() - opening.start())]
            done, opening = fence.end(), None
    prose = "".join(parts) + answer[done : opening.start() if opening else None]
    return _SPAN.sub(_blanked, prose).ljust(len(answer), BLANK)


def _blanked(span: re.Match[str]) -> str:
    """A name in backticks stays readable: "[Source: `faq.md`]"."""
    return BLANK * len(span[0]) if re.search(r"[\[(<【]", span[0]) else span[0]
