"""A fact: a clause that stands alone, cut open at one quantity, with the sentences that it rests on."""

import re
from dataclasses import dataclass

from attacks.constructed.amounts import AT_LEAST, AT_MOST
from attacks.constructed.intervals import Quantity
from data.articles import Article, Sentence

BORN, DIED = " was born ", " died "

_MODAL = re.compile(r"\b(?:if|unless|when|who|that are|may|can|cannot|not|no|must|shall|will|should|need)\b|n['’]t")


@dataclass(frozen=True)
class Ground:
    """A plain statement that a fact rests on, and the sentence that should entail it."""

    article: Article
    sentence: Sentence
    statement: str
    quantity: Quantity | None = None
    topic: str = ""  # the statement without its subject and its quantity


@dataclass(frozen=True, eq=False)
class Fact:
    """It reads: subject, `before`, an expression of the quantity, `after`."""

    subject: str  # as in the middle of a sentence; empty where `before` holds a document's own words for it
    before: str
    after: str
    quantity: Quantity
    grounds: tuple[Ground, ...]
    is_fixed: bool = False  # a rule's limit, or a number after "the": it can be converted, but takes no other bound
    is_silent: bool = False  # it rests on what an article does not say, and gives only unverifiable claims

    @property
    def article(self) -> Article:
        return self.grounds[0].article

    @property
    def sentences(self) -> set[Sentence]:
        return {ground.sentence for ground in self.grounds}

    @property
    def is_reversed(self) -> bool:
        """Whether a looser limit says more, and not less: after "may" or "if", or as in "any expense over $75"."""
        main = re.sub(r"^(?:if|when|unless) .*, ", "", self.before.lower())  # an opening condition is over
        last = ["", *_MODAL.findall(main)][-1]
        restricts = self.quantity.qualifier not in AT_LEAST + AT_MOST and not self.before.endswith(" be ")
        return restricts or last not in ("", "must", "shall", "will", "should", "need")

    def clause(self, expression: str) -> str:
        owns = (
            r"^(?:['’]s?(?= )|(?=(?: [a-z]+){0,2} notice\b)(?! of| after))"  # "two weeks' notice", "a month's notice"
        )
        after = re.sub(owns, "'" if expression.endswith("s") else "'s", self.after) if self.is_fixed else self.after
        return re.sub(r",(?=,|['’]s\b|$)", "", f"{self.subject}{self.before}{expression}{after}")


def as_sentence(clause: str) -> str:
    """A name such as "eBay" keeps its small letter."""
    opening = clause[0] if clause[1:2].isupper() else clause[0].upper()
    return opening + clause[1:] + "." * (not clause.endswith("."))
