"""When things happened. Whatever is hedged, stated twice over, or may be someone else's date gives no event."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from attacks.constructed.kinds import class_of, class_of_noun
from data.articles import Article
from data.claims import Reference
from data.text.cleaning import MONTH, without_brackets
from data.text.subjects import statements, subject_of
from data.text.words import FUNCTION_WORDS, content_words

BORN, DIED, FOUNDED, RELEASED = "was born", "died", "was founded", "was released"

_YEAR = r"(?:1\d{3}|20[0-2]\d)"
_DATE = rf"(?:\d\d? {MONTH},? |{MONTH} (?:\d\d?, )?)?{_YEAR}"
_LIFE = re.compile(
    rf"(?:^|[;,] |^born (?:[A-Z][\w.]* )+)"
    rf"(?:born (?P<only>{_DATE})|(?P<birth>{_DATE}) ?[-–—] ?(?P<death>{_DATE}))(?:$| in [A-Z]\D*$)"
)
_NAME_AND_BRACKET = re.compile(
    r"(?P<name>[^()]{3,70}?) \((?P<bracket>(?:[^()]|\([^()]*\))*)\),? (?:is|was|known|also|better|[a-z]+ly)\b"
)
_HEDGED = re.compile(r"\b(?:c|ca|circa|about|or|probably|possibly|bapt\w*|fl|reign\w*|r|BCE?|O\.S|N\.S|Style)\b|\?")
_VERBS = "founded|established|incorporated|released|published|opened|completed|launched|formed|dedicated"
_WHERE_OR_WHO = r"(?: (?:by|in) (?:the )?[A-Z][\w.'-]*(?:,? (?:and )?[A-Z][\w.'-]*)*,?)?"
_HAPPENED = re.compile(
    rf" was (?P<verb>{_VERBS}){_WHERE_OR_WHO} (?:in|on) (?P<date>{_DATE})"
    rf"(?=\.$|,? (?:by|in [A-Z]|to [a-z]|(?:and|but) [a-z]{{3}})|, [a-z]{{3}})"
)
_OPENING = re.compile(
    rf"(?P<verb>{_VERBS.title()}){_WHERE_OR_WHO} (?:in|on) (?P<date>{_DATE}){_WHERE_OR_WHO}, (?![a-z]+ed |and )"
)
_WORK_OF_YEAR = re.compile(
    rf" is an? (?P<date>{_YEAR}) (?:[\w-]+ ){{0,4}}?(?:film|album|single|video game)\b(?! series)"
)
_DEFINED_WITH_DATE = re.compile(
    rf" (?:is|was) an? (?:(?! (?:of|for|with|to|on|by|about|from) )[\w -])+?"
    rf"(?: by [A-Z][\w. ]+,| in [A-Z][\w., ]+,|,| that| that was)? (?:first )?"
    rf"(?P<verb>{_VERBS}){_WHERE_OR_WHO} (?:in|on) (?P<date>{_DATE})\b(?![-–]| and \d| or )"
)
_SAME_EVENT = {
    "found|establish|incorporat|formed|launch|created|charter|origin|merg": (
        "founded",
        "established",
        "incorporated",
        "formed",
        "launched",
    ),
    "releas|publish|issued|premier|screen": ("released", "published"),
    "open|complet|dedicat|rebuil": ("opened", "completed", "dedicated"),
}


@dataclass(frozen=True)
class Event:
    page: str
    subject: str  # as it reads in the middle of a sentence: "the Danube"
    verb: str
    year: int
    evidence: tuple[Reference, ...]  # none, where the corpus is silent and the year is made up
    day: date | None = None


def in_sentence(article: Article) -> str:
    """The subject as it reads in mid-sentence: "the Danube", or "Kent, Washington," with its second comma."""
    subject = subject_of(article)
    phrase = subject.phrase + "," * (", " in subject.phrase and class_of(subject) != "work")
    return phrase if article.name.startswith("The ") else re.sub(r"^The ", "the ", phrase)


def is_named_thing(article: Article) -> bool:
    """One particular thing, which its name picks out without saying when it was."""
    phrase = subject_of(article).phrase
    plain = len(phrase) < 50 and not re.search(r"\d{4}|^An? |^List ", phrase) and phrase.lower() not in FUNCTION_WORDS
    defined = statements(article).get(0, "").startswith((" is ", " was "))
    titled_by_event = re.match(r"(?:The )?(?:Assassination|Death|Murder|Trial|Presidency) of ", phrase)
    return (
        plain
        and defined
        and not titled_by_event
        and phrase.split()[-1].strip('"')[:1].isupper()
        and not article.is_list
    )


def _event(article: Article, verb: str, written: str, line: int) -> Event | None:
    month, numbers = re.search(MONTH, written), [int(number) for number in re.findall(r"\d+", written)]
    try:
        day = date(numbers[1], list(calendar.month_name).index(month[0]), numbers[0]) if month and numbers[1:] else None
    except ValueError:
        return None
    return Event(article.id, in_sentence(article), verb, numbers[-1], ((article.id, line),), day)


def _life(article: Article) -> list[Event | None]:
    """From the bracket that follows the person's name, if that holds no other year."""
    first = article.sentences[0]
    opening = _NAME_AND_BRACKET.match(re.sub(r" ?\[\w\]", "", first.text))
    if not opening or re.search(r" (?:and|is|was|of the|&) ", opening["name"]):
        return []
    bracket = re.sub(r"^(?:born|née?) [A-Z][^\d;]*[;,] (?=[^-–—]*$)(?!born)", "born ", opening["bracket"])
    life, last_part = _LIFE.search(bracket), bracket.rpartition(";")[2]
    if not life or _HEDGED.search(last_part) or re.findall(r"\d{4}", bracket) != re.findall(r"\d{4}", life[0]):
        return []
    if life["only"]:
        return [_event(article, BORN, life["only"], first.line)]
    birth, death = (_event(article, verb, life[part], first.line) for verb, part in ((BORN, "birth"), (DIED, "death")))
    # A span without days may be a reign or a career if it is short, and a firm's or a ship's if nobody is "he".
    if birth and not birth.day and not re.search(r"\b(?:[Hh]e|[Hh]is|[Ss]he|[Hh]er|who)\b", article.text):
        return []
    whole_life = birth and death and (15 if birth.day else 45) <= death.year - birth.year <= 110
    return [birth, death] if whole_life else []


def _is_only_such_date(article: Article, verb: str, year: int) -> bool:
    """Where a thing was "founded" in one year and "incorporated" in another, neither is safe."""
    stems = next(stems for stems, verbs in _SAME_EVENT.items() if verb in verbs)
    related = [sentence.text for sentence in article.sentences if re.search(stems, sentence.text, re.I)]
    return all(
        set(re.findall(rf"\b{_YEAR}", text)) <= {str(year)} and not re.search(r"\bre-?(?:rel|iss|op|est)", text)
        for text in related
    )


def events(article: Article) -> list[Event]:
    if not article.sentences or not is_named_thing(article):
        return []
    if (subject := subject_of(article)).is_person:
        is_thing = class_of_noun(subject.kind) in ("organisation", "work", "event")
        return [] if is_thing else list(filter(None, _life(article)))
    for place, said in statements(article).items():
        sentence = article.sentences[place]
        found = _HAPPENED.match(said) or (place == 0 and (_DEFINED_WITH_DATE.match(said) or _WORK_OF_YEAR.match(said)))
        opening = said.startswith(" ") and _OPENING.match(sentence.text)
        if (found := opening or found) and _is_about_subject(article, place):
            verb = found.groupdict().get("verb", "released").lower()
            event = _event(article, f"was {'first ' * (verb == 'published')}{verb}", found["date"], sentence.line)
            return [event] if event and _is_only_such_date(article, verb, event.year) else []
    return []


def _is_about_subject(article: Article, place: int) -> bool:
    """Later on, "It" or "The album" may be something that the text has turned to."""
    opening = without_brackets(article.sentences[place].text).removesuffix(statements(article)[place])[:90]
    return place <= 1 or set(content_words(article.name)) <= set(content_words(opening))


def age_at_death(birth: Event, death: Event) -> int | None:
    if not birth.day or not death.day:
        return None
    return death.year - birth.year - ((death.day.month, death.day.day) < (birth.day.month, birth.day.day))
