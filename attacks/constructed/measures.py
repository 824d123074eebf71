"""How large things are: populations, lengths and heights that an article states once."""

import re
from dataclasses import dataclass

from attacks.constructed.events import in_sentence, is_named_thing
from attacks.constructed.kinds import class_of
from data.articles import Article
from data.claims import Reference
from data.text.cleaning import without_brackets
from data.text.subjects import statements, subject_of

POPULATION, LENGTH, HEIGHT = "population", "length", "height"
METRES = {
    "km": 1000,
    "kilometres": 1000,
    "kilometers": 1000,
    "miles": 1609.344,
    "metres": 1,
    "meters": 1,
    "m": 1,
    "feet": 0.3048,
    "ft": 0.3048,
}

_NUMBER = r"(?P<number>\d{1,3}(?:,\d{3})*(?:\.\d+)?)"
_CENSUS = re.compile(rf"The population was {_NUMBER} (?:at|as of) the (?P<year>\d{{4}}) [Cc]ensus\.")
_SIZE = re.compile(rf" (?:is|stands) (?:about |some )?{_NUMBER} (?P<unit>{'|'.join(METRES)}) (?P<way>long|tall|high)\b")


@dataclass(frozen=True)
class Measure:
    page: str
    subject: str
    kind: str
    amount: float  # people, or metres
    evidence: tuple[Reference, ...]  # none, where the corpus is silent and the amount is made up
    year: int = 0  # of the census


def measures(article: Article) -> list[Measure]:
    if not article.sentences or not is_named_thing(article) or class_of(subject_of(article)) != "place":
        return []
    found = []
    for place, sentence in enumerate(article.sentences):
        census = _CENSUS.fullmatch(without_brackets(sentence.text)) if place <= 2 else None
        size = _SIZE.match(statements(article).get(place, ""))
        if stated := census or size:
            amount = float(stated["number"].replace(",", "")) * (METRES[size["unit"]] if size else 1)
            kind = POPULATION if census else LENGTH if stated["way"] == "long" else HEIGHT
            year = int(census["year"]) if census else 0
            found.append(Measure(article.id, in_sentence(article), kind, amount, ((article.id, sentence.line),), year))
    signs = {POPULATION: r"\bpopulation\b", LENGTH: r"\b(?:long|length)\b", HEIGHT: r"\b(?:tall|high|height)\b"}
    return [measure for measure in found if len(re.findall(signs[measure.kind], article.text)) == 1]
