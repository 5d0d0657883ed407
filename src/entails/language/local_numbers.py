"""Numbers, dates and units as other languages write them, put as English writes them.

Separators and the names of months, scales and units come from Unicode's CLDR, through Babel.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.language.numbers import any_of
from entails.language.writing import HANGUL, IDEOGRAPHS, JOINED, RUN_ON, plain_digits

_MONTHS = "January February March April May June July August September October November December"
_UNITS = """duration-second duration-minute duration-hour duration-day duration-week duration-month
    duration-year length-millimeter length-centimeter length-meter length-kilometer mass-milligram
    mass-gram mass-kilogram mass-tonne volume-milliliter volume-liter area-hectare
    concentr-percent"""
_SPELLED_OUT = frozenset("da de es fr it nl pt".split())  # The languages of text2num.
_UNSPACED = f"{IDEOGRAPHS}{HANGUL}{RUN_ON}"
_SIGNS = str.maketrans("٪％٬٫．：", "%%'·.:")
_MYRIADS = {
    **dict.fromkeys("十십", 10),
    **dict.fromkeys("百백", 100),
    **dict.fromkeys("千천", 1000),
    **dict.fromkeys("万萬만", 10**4),
    **dict.fromkeys("亿億억", 10**8),
    **dict.fromkeys("兆조", 10**12),
}
_HAN_DIGITS = "〇零一二两兩三四五六七八九"
_DIGITS = r"""(?:\d{1,3}(?:,\d\d){1,4},\d{3}|\d{1,3}(?:[ ']\d{3}(?!\d)){1,6}|\d{1,24})
    (?:[.,·]\d{1,24}){0,6}"""
_IN_MYRIADS = rf"""(?:(?:\d[\d,]{{0,12}}(?:\.\d{{1,6}})?|[{_HAN_DIGITS}]{{1,4}}|(?=十))
    [{"".join(_MYRIADS)}]{{1,2}}(?:\ (?=\d+[{"".join(_MYRIADS)}]))?){{1,8}}
    (?:\d[\d,]{{0,4}}(?<!,)|[{_HAN_DIGITS}]{{1,2}})?|[{_HAN_DIGITS}]{{1,4}}"""
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\S")


class Respelling(NamedTuple):
    start: int
    end: int
    english: str


class _Conventions(NamedTuple):
    decimal: str
    months: dict[str, str]
    scales: dict[str, float]
    units: dict[str, str]
    pattern: re.Pattern[str]


def _name(pattern: str) -> str:
    return " ".join(re.sub(r"[\d']", "", pattern).lower().split()).rstrip(".")


@cache
def _conventions(language: str) -> _Conventions:
    from babel import Locale, localedata
    from babel.units import format_unit

    code = language if localedata.exists(language) else "en"
    locale, english = Locale(code), _MONTHS.split()
    months = {
        _name(name): english[number - 1]
        for widths in locale.months.values()
        for width in ("abbreviated", "wide")
        for number, name in widths[width].items()
        if not name[0].isdigit()
    }
    scales = {
        name: int(size) / 10 ** (form.pattern.count("0") - 1)
        for plurals in locale.compact_decimal_formats.values()
        for forms in plurals.values()
        for size, form in forms.items()
        if len(name := _name(form.pattern)) > 1
    }
    units = {
        name: unit.partition("-")[2]
        for unit in _UNITS.split()
        for width in ("short", "long")
        for count in (1, 2, 3, 5, 11, 100)  # Every plural form.
        if (form := format_unit(count, unit, width, locale=locale))[0].isdigit()
        and (len(name := _name(form)) > 1 or name > "\u2e80")
    }
    month, scale, unit = (any_of([*names, "\n\n"]) for names in (months, scales, units))
    letter = rf"(?:[^\W\d]|[{JOINED}])"  # A name that is not very short may be inflected.
    inflected = rf"(?:(?<={letter}{{4}})|(?<=[\u0400-\u0dff]{{3}})){letter}{{1,3}}"
    ending = rf"(?:(?<=[{_UNSPACED}])|(?:{inflected})?(?!{letter}))"
    pattern = rf"""(?<![\d_A-Za-z])(?<!\d[.,:/])(?:
          (?:(?P<year1>\d{{4}})\ ?[年년]\ ?)?(?P<month1>1[0-2]|0?[1-9])\ ?[月월]
            (?:\ ?(?P<day1>[0-3]?\d)\ ?[日号號일])?
        | (?:(?P<day2>[0-3]?\d)(?:\.|er|[º°])?\ (?:de\ )?)(?P<month2>{month}){ending}
            (?:\.?,?\ (?:del?\ )?(?P<year2>\d{{4}})(?!\d))?
        | (?P<month3>{month})\.?\ (?:del?\ )?(?P<year3>\d{{4}})(?!\d)
        | (?P<day4>[0-3]?\d)\.(?P<month4>1[0-2]|0?[1-9])\.
            (?:(?P<year4>\d{{4}})(?!\d)|(?=\ (?-i:[a-z])))
        | (?:(?:(?P<late>下午|晚上|午後|오후)|上午|早上|午前|오전)\ ?)?(?P<hour>2[0-4]|[01]?\d)
            (?:(?:(?:\ ?h\ ?|:|\.(?=\d\d\ Uhr))(?P<minute>[0-5]\d)(?![\d:])(?:\ Uhr)?|\ Uhr)
            |\ ?(?:[時时点點](?!間)|시(?!간))
              (?:\ ?(?P<minute2>[0-5]?\d)\ ?[分분]|\ ?(?P<half>[半반]))?)
        | (?P<before>(?<!\d\ )%\ ?|百分之)?
            (?:(?P<myriads>{_IN_MYRIADS})
            |(?P<digits>{_DIGITS})(?:\ ?(?P<scale>{scale}){ending}(?:\.(?=\ ))?)?)
            (?:\.?\ ?(?:de\ |个(?!月))?(?P<unit>{unit}){ending})?
        )"""
    decimal = locale.number_symbols["latn"]["decimal"]
    return _Conventions(decimal, months, scales, units, re.compile(pattern, re.X | re.I))


def _value(digits: str, decimal: str) -> float | None:
    """Only "1.234" and "1,234" need the language: any other spelling shows its own decimal mark."""
    digits = digits.replace(" ", "").replace("'", "")
    *groups, last = re.split("[.,·]", digits)
    if not groups:
        return float(last)
    mark = digits[-len(last) - 1]
    if digits.count(mark) > 1:  # Or else a version, or an address.
        return (
            float("".join([*groups, last])) if len(last) == len(groups[-1].zfill(3)) == 3 else None
        )
    alone = len(groups) == 1 and len(groups[0]) <= 3 and int(groups[0]) > 0
    grouping = alone and len(last) == 3 and mark not in (decimal, "·")
    return float("".join(groups) + "." * (not grouping) + last)


def _in_myriads(written: str) -> float:
    """Such as 三万五千, 1億2000万 and 3만 5천."""
    total = section = digit = 0.0
    scale = 1
    for part in re.findall(rf"\d[\d.]*|[{_HAN_DIGITS}]+|\S", written.replace(",", "")):
        if part not in _MYRIADS:
            plain = part.replace("两", "二").replace("兩", "二")
            han = part[0] in _HAN_DIGITS
            digit = float("".join(str(int(unicodedata.numeric(c))) for c in plain) if han else part)
        elif (scale := _MYRIADS[part]) < 10**4:
            section, digit = section + (digit or 1) * scale, 0
        else:
            total, section, digit = total + (section + digit or 1) * scale, 0, 0
    clipped = len(written) > 1 and written[-2] in _MYRIADS  # 三万五 is 35,000.
    return total + section + digit * (scale / 10 if clipped else 1)


def _figure(value: float) -> str:
    return (
        f"{value:.9f}".rstrip("0").rstrip(".")
        if value < 1e6
        else f"{value:.2f}".removesuffix(".00")
    )


def _in_english(match: re.Match[str], known: _Conventions) -> str | None:
    found = {name.rstrip("1234"): text.lower() for name, text in match.groupdict().items() if text}
    if month := found.get("month"):
        name = _MONTHS.split()[int(month) - 1] if month.isdigit() else known.months.get(month)
        return name and " ".join(filter(None, (found.get("day"), name, found.get("year"))))
    if "hour" in found:
        hour = int(found["hour"]) % 12 + 12 if "late" in found else int(found["hour"])
        return f"{hour}:{int(found.get('minute', 30 * ('half' in found))):02}"
    unit = "percent" if "before" in found else known.units.get(found.get("unit", ""), "")
    if "myriads" in found:
        if found["myriads"] == "一" and not unit:  # Far more often part of a word.
            return None
        value = _in_myriads(found["myriads"])
    elif (written := _value(found["digits"], known.decimal)) is None:
        return None
    else:
        value = written * known.scales.get(found.get("scale", ""), 1)
    if unit == "year" and 1900 <= value <= 2100:
        unit = ""
    return f"{_figure(value)} {unit}".strip()


class _Token(NamedTuple):
    """As text2num takes it."""

    word: str

    def text(self) -> str:
        return self.word

    def nt_separated(self, previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


def _spelled_out(text: str, language: str) -> Iterator[Respelling]:
    """A lone "un" or "ein" is left alone, as it is an article."""
    from text_to_num import find_numbers

    words = list(_WORD.finditer(text))
    for number in find_numbers([_Token(word[0].lower()) for word in words], language, 2):
        follows_digits = number.start and words[number.start - 1][0].isdigit()
        if not (number.is_ordinal or follows_digits or number.value == 1):
            span = words[number.start].start(), words[number.end - 1].end()
            yield Respelling(*span, _figure(number.value).replace(".", ","))


def respellings(text: str, language: str) -> Iterator[Respelling]:
    """Each number in figures, date and time of the text, as English writes it."""
    known = _conventions(language)
    for match in known.pattern.finditer(plain_digits(text).translate(_SIGNS)):
        if english := _in_english(match, known):
            yield Respelling(*match.span(), english)


class Respelled(NamedTuple):
    text: str
    places: NDArray[np.int64]
    """For each of its characters, the start and end of what it stands for."""

    @classmethod
    def of(cls, text: str) -> "Respelled":
        return cls(text, np.arange(len(text))[:, None] + np.array([0, 1]))

    def with_changes(self, changes: Iterator[Respelling]) -> "Respelled":
        parts, places, done = [], [], 0
        for start, end, english in changes:
            glued = (self.text[start - 1 : start].isalpha(), self.text[end : end + 1].isalpha())
            english = " " * glued[0] + english + " " * glued[1]
            whole = self.places[start, 0], self.places[end - 1, 1]
            parts += [self.text[done:start], english]
            places += [self.places[done:start], np.tile(whole, (len(english), 1))]
            done = end
        return Respelled(
            "".join(parts) + self.text[done:], np.concatenate([*places, self.places[done:]])
        )


def with_english_numbers(text: str, language: str) -> Respelled:
    """The text, with its words as they are and its quantities as English writes them."""
    result = Respelled.of(plain_digits(text).translate(_SIGNS))
    if language == "en":
        return result
    if language in _SPELLED_OUT:
        result = result.with_changes(_spelled_out(text, language))
    return result.with_changes(respellings(result.text, language))


def as_the_text_spells(claim: str, language: str, text: str, text_language: str) -> str:
    """The claim with the text's own spelling of each value that both have. An encoder does not
    know that 3万 is 30,000."""
    changes = list(respellings(claim, language))
    stated = {new: text[a:b] for a, b, new in respellings(text, text_language)} if changes else {}
    for start, end, english in reversed(changes):
        if english in stated and claim[start:end] not in text and not claim[start:end].isalpha():
            claim = claim[:start] + stated[english] + claim[end:]
    return claim
