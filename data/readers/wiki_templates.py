"""The words of the templates that Wikipedia's running text most often has."""

import calendar
import re
from collections.abc import Callable

_SILENT = re.compile(r"ipa|respell|pron|audio|efn|sfn|ref|cit|clarif|when|who|which|dubious|anchor|r$|rp$|cn$|fact$")
_FIXED = {"nbsp": " ", "snd": " – ", "spnd": " – ", "snds": " – ", "spaced ndash": " – ", "ndash": "–", "mdash": "—"}
_FIXED |= {"mdashb": "—", "'s": "'s", "'": "'", "=": "="}
_PREFIXED = {"circa": "c. ", "c.": "c. ", "us$": "US$", "nowrap": "", "nobr": "", "small": "", "smaller": ""}
_PREFIXED |= {"nihongo": "", "abbr": "", "ill": "", "sic": "", "val": "", "flag": "", "vr": ""}
_UNITS = {"km2": "square kilometres", "sqkm": "square kilometres", "sqmi": "square miles", "mi2": "square miles"}
_UNITS |= {"m2": "square metres", "sqft": "square feet", "mi": "miles", "ft": "feet", "m": "metres", "in": "inches"}
_UNITS |= {"acre": "acres", "ha": "hectares", "C": "°C", "F": "°F"}
_RANGES = {"-": "–", "–": "–", "to": " to ", "and": " and ", "or": " or ", "by": " by "}

_SPEAKING = re.compile(r"city|citiz|whole|refug|reform")  # these only start like silent ones
_SHIPS = frozenset("hms uss ss rms mv hmas hmcs sms ins".split())
_WRAPPERS = frozenset(
    "formatnum nts ntsh number em strong var big nobold noitalic sc smallcaps tooltip chem2 keypress".split()
)


def _date(numbers: list[str]) -> str | None:
    year, month, day = [*numbers, "", ""][:3]
    if not year.isdecimal():
        return None
    name = calendar.month_name[int(month)] if month.isdecimal() and len(month) < 3 and int(month) <= 12 else month
    return " ".join(filter(None, (day.lstrip("0"), name, year)))


def _measure(values: list[str]) -> str:
    amount, *rest = values
    while len(rest) > 2 and rest[0] in _RANGES:
        amount, rest = amount + _RANGES[rest[0]] + rest[1], rest[2:]
    inches = f" {rest[1]} inches" if rest[2:3] == ["in"] else ""
    amount = re.sub(r"(?<![\d.,])\d{4,15}(?!\d)", lambda digits: f"{int(digits[0]):,}", amount)
    return f"{amount} {_UNITS.get(rest[0], rest[0])}{inches}"


def first_edition_words(name: str, values: list[str], has: Callable[[str], bool]) -> str | None:
    """A template's words, from its name, its unnamed values and whether it `has` a named one. None if not known."""
    if _SILENT.match(name):
        return ""
    if name in _FIXED or not values:
        return _FIXED.get(name, _PREFIXED.get(name))
    if name in _PREFIXED:
        return _PREFIXED[name] + values[0]
    if name in ("convert", "cvt") and len(values) > 1:
        return _measure(values)
    if name == "as of" and (date := _date(values)):
        return f"{'as' if has('lc') else 'As'} of {date}"
    if re.fullmatch(r"(?:birth|death|start|end) date(?: and age)?", name):
        return _date(values)
    return values[-1] if name in ("lang", "transl", "transliteration") else None


def _conversion(values: list[str]) -> str | None:
    values = [re.sub(r"\(-\)$", "", value) for value in values]
    values = ["by" if value in ("x", "×") else value for value in values]
    if len(values) < 2 or not re.fullmatch(r"[-−]?[\d,.]+", values[0]):
        return None
    words = _measure(values)
    unit = words.split()[-1]
    return words if unit not in _RANGES and re.fullmatch(r"°?[A-Za-z/]+", unit) else None  # not "e6acre" or "+/-"


def template_words(name: str, values: list[str], has: Callable[[str], bool]) -> str | None:
    """As `first_edition_words`, with the templates that have been added or mended since."""
    if _SPEAKING.match(name):
        return None
    if name in ("convert", "cvt"):
        return _conversion(values)
    if name == "val" and (has("u") or has("ul") or has("e")):
        return None  # the number alone would be wrong
    if not values:
        return first_edition_words(name, values, has)
    if name in _WRAPPERS:
        is_count = name in ("formatnum", "nts", "number") and re.fullmatch(r"[0-9]{1,15}", values[0])
        return f"{int(values[0]):,}" if is_count else values[0]
    if name == "sortname":
        return " ".join(values[:2])
    if name in _SHIPS:
        return f"{name.upper()} {values[0]}"
    if name in ("frac", "fraction", "sfrac") and len(values) in (2, 3):
        return " ".join([*values[:-2], "/".join(values[-2:])])
    return first_edition_words(name, values, has)
