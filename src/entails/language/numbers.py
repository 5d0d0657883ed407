"""Numbers in digits or words, and the units that follow them."""

import re
from typing import NamedTuple

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
SMALL_NUMBERS = {word: value for value, word in enumerate(_ONES.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
SCALES = {
    **{"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9},
    **{"trillion": 1e12, "mn": 1e6, "bn": 1e9, "tn": 1e12, "lakh": 1e5, "crore": 1e7},
}
MONEY_SCALES = {"k": 1e3, "m": 1e6, "mm": 1e6, "b": 1e9, "t": 1e12}
FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}


def any_of(options: "list[str] | dict[str, object] | set[str]") -> str:
    """A pattern for any one option, longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(options, key=lambda x: (-len(x), x)))) + ")"


_UNIT_WORD, _TEN, _SCALE = any_of(_ONES.split()), any_of(_TENS.split()), any_of(list(SCALES))
_BELOW_100 = rf"(?:{_TEN}(?:[ -]{any_of(_ONES.split()[1:10])})?|{_UNIT_WORD})\b"
_SCALED = rf"(?:[ -]{_SCALE}\b){{1,3}}"
_AND_A_HALF = r"(?:[ -]and[ -]a[ -]half\b)?"
NUMBER = (
    rf"(?:(?:\d{{1,3}}(?:,\d{{3}}){{1,8}}(?!\d)|\d{{1,24}})(?:\.\d{{1,24}})?|\.\d{{1,24}})"
    rf"{_AND_A_HALF}(?:[ -]?{_SCALE}\b){{0,2}}"
    rf"|(?:{_BELOW_100}{_AND_A_HALF}|(?:half )?a(?={_SCALED}))"
    rf"(?:{_SCALED}(?:(?: and |[ -]){_BELOW_100})?){{0,5}}"
)


def value_of(number: str) -> float:
    """The value of a match of ``NUMBER``: "4,300", "four-thousand", "half a million"."""
    total = group = 0.0
    number = re.sub(r"and[ -]a[ -]half|half a", " .5 ", number.lower().replace(",", ""))
    for part in re.findall(r"[\d.]+|[a-z]+", number):
        if part in SCALES:
            group = (group or float(not total)) * SCALES[part]
            if SCALES[part] > 100:
                total, group = (
                    (total * SCALES[part] if 0 < total < SCALES[part] else total) + group,
                    0,
                )
        elif part not in ("a", "and"):
            group += SMALL_NUMBERS[part] if part in SMALL_NUMBERS else float(part)
    return total + group


class Unit(NamedTuple):
    dimension: str
    factor: float = 1
    offset: float = 0


_DAY = 86_400
_YEAR = 365.25 * _DAY
_TABLE: dict[str, dict[str, float]] = {
    "length": {
        "mm,millimetre,millimeter": 1e-3,
        "cm,centimetre,centimeter": 1e-2,
        "m,metre,meter": 1,
        "km,kilometre,kilometer": 1e3,
        "inch,inches": 0.0254,
        "ft,foot,feet": 0.3048,
        "yd,yard": 0.9144,
        "mi,mile": 1609.344,
    },
    "area": {
        "m2,m²,sq m,square metre,square meter": 1,
        "km2,km²,sq km,square km,square kilometre,square kilometer": 1e6,
        "sq ft,square foot,square feet": 0.09290304,
        "sq mi,square mile": 2_589_988.11,
        "ha,hectare": 1e4,
        "acre": 4046.8564,
    },
    "volume": {
        "ml,millilitre,milliliter": 1e-3,
        "cl,centilitre,centiliter": 1e-2,
        "l,litre,liter": 1,
        "m3,m³,cubic metre,cubic meter": 1e3,
        "gallon": 3.785412,
    },
    "mass": {
        "mcg,µg,μg,microgram": 1e-6,
        "mg,milligram": 1e-3,
        "g,gram,gramme": 1,
        "kg,kilo,kilogram,kilogramme": 1e3,
        "tonne,ton,metric ton": 1e6,
        "oz,ounce": 28.349523,
        "lb,pound": 453.59237,
    },
    "duration": {
        "ms,millisecond": 1e-3,
        "sec,second": 1,
        "min,minute": 60,
        "h,hr,hour": 3600,
        "day": _DAY,
        "week": 7 * _DAY,
        "fortnight": 14 * _DAY,
        "month": _YEAR / 12,
        "yr,year": _YEAR,
        "decade": 10 * _YEAR,
        "century,centuries": 100 * _YEAR,
    },
    "speed": {
        "km/h,kph,kmh,km per hour,kilometres per hour,kilometers per hour": 1,
        "mph,miles per hour,miles an hour": 1.609344,
        "m/s,metres per second,meters per second": 3.6,
        "knot": 1.852,
    },
    "data": {
        "byte": 1,
        "kb,kilobyte": 1e3,
        "mb,megabyte": 1e6,
        "gb,gigabyte": 1e9,
        "tb,terabyte": 1e12,
    },
    "power": {"w,watt": 1, "kw,kilowatt": 1e3, "mw,megawatt": 1e6, "gw,gigawatt": 1e9},
    "energy": {
        "wh": 1,
        "kwh,kilowatt hour,kilowatt-hour": 1e3,
        "mwh,megawatt hour": 1e6,
        "gwh": 1e9,
    },
    "frequency": {"hz,hertz": 1, "khz,kilohertz": 1e3, "mhz,megahertz": 1e6, "ghz,gigahertz": 1e9},
    "percent": {"%,percent,per cent,pct": 1},
    "points": {"percentage point": 1, "basis point": 0.01},
    "temperature": {"°c,° c,degrees celsius,degrees centigrade,degrees c,celsius": 1},
    "dollars": {"$,us$,usd,dollar,us dollar": 1, "cent": 0.01},
    "euros": {"€,eur,euro": 1},
    "sterling": {"£,gbp,pounds sterling": 1, "pence": 0.01},
    "yen": {"¥,jpy,yen": 1},
    "rupees": {"₹,inr,rupee": 1},
}
UNITS = {
    name: Unit(dimension, factor)
    for dimension, rows in _TABLE.items()
    for names, factor in rows.items()
    for name in names.split(",")
} | dict.fromkeys(
    ("°f", "° f", "degrees fahrenheit", "degrees f", "fahrenheit"),
    Unit("temperature", 5 / 9, -160 / 9),
)
CURRENCY_SIGNS = ["$", "us$", "usd", "€", "eur", "£", "gbp", "¥", "jpy", "₹", "inr"]
