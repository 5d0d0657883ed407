"""A spreadsheet's value as its number format shows it: 0.35 may be 35%, or $0.35."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>\.?[#0?][#0?,.]*)|(?P<general>(?i:general)|@)|(?P<other>.)"
)
_MONTHS = "January February March April May June July August September October November December"


class _Section(NamedTuple):
    before: str
    digits: str
    after: str
    percent: bool


@lru_cache(256)
def _sections(code: str) -> list[_Section]:
    """For positive numbers, then negative ones. Empty for a format that is not plain digits."""
    sections, literals, digits, percent = [], [""], "", False
    for token in _TOKEN.finditer(code[:255] + ";"):
        if token["other"] == ";":
            sections.append(_Section(literals[0], digits, "".join(literals[1:]), percent))
            literals, digits, percent = [""], "", False
        elif token["digits"] or token["general"]:
            if digits or re.search(r"\[[<>=]", code):
                return []
            digits = token["digits"] or "General"
            literals.append("")
        elif token.lastgroup:
            literals[-1] += token[token.lastgroup]
            percent |= token["other"] == "%"
    return sections


def _number(value: float, code: str) -> str:
    general, sections = f"{value:.15g}", _sections(code)
    own_sign = value < 0 and len(sections) > 1
    if not sections or not (section := sections[own_sign]).digits or abs(value) >= 1e15:
        return general
    number = abs(Decimal(general)) * (100 if section.percent else 1)
    digits = section.digits.rstrip(",")
    if digits == "General":
        text = f"{number:f}"
    else:
        whole, _, fraction = digits.partition(".")
        number /= 1000 ** (len(section.digits) - len(digits))
        number = number.quantize(Decimal(10) ** -len(fraction), ROUND_HALF_UP, Context(prec=300))
        first, _, rest = f"{number:{',' if ',' in whole else ''}f}".partition(".")
        rest = rest.rstrip("0").ljust(fraction.count("0"), "0")
        text = first.zfill(whole.count("0")) + (f".{rest}" if rest else "")
    before, after = section.before, section.after
    if own_sign:  # Brackets or a colour may be all that marks it as negative.
        before, after = (re.sub(r"[-()]", "", side) for side in (before, after))
    return f"{'-' * (value < 0)}{before.lstrip()}{text}{after}".strip()


def _moment(value: date, code: str) -> str:
    """The month is named, since 01/02 is either of two days."""
    letters = re.sub(r'"[^"]*"|\[[^\]]*\]', "", code.lower())
    text = f"{_MONTHS.split()[value.month - 1]} {value.year}"
    if "d" in letters or "y" not in letters:
        text = f"{value.day} {text}"
    if isinstance(value, datetime) and "h" in letters and value.time() != time():
        text += f" {_clock(value.time())}"
    return text


def _clock(value: time) -> str:
    return value.isoformat("seconds" if value.second else "minutes")


def shown(value: object, code: str | None) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return _number(value, code or "General")
        case date():
            return _moment(value, code or "")
        case time():
            return _clock(value)
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)
