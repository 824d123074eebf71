"""Making claims in sets: one of each label in the same template, and from the same fact as far as it allows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, cycle, islice, zip_longest
from random import Random

from attacks.constructed.certainty import context_of, is_certain, says_more
from attacks.constructed.expressions import is_weaker
from attacks.constructed.facts import Fact, as_sentence
from attacks.constructed.pool import Pool
from attacks.constructed.templates import TEMPLATES, Template
from data.articles import Sentence
from data.claims import LABELS, NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Claim
from data.text.words import FUNCTION_WORDS
from filters.variety import MOST_USES

TRIES = 300  # facts drawn for one set
NEAREST, NEAR_SHARE = 2, 0.6
PAIR_SHARE = 0.3  # of sets, that may lack an unverifiable claim while a whole one can be made
# One round of turns. The other four attacks have fewer facts or read less naturally.
_PLAIN = ("comparison", "calculation", "paraphrase")
TURNS = (*_PLAIN, "negation", "chain", "polysemy", "double-negation", *_PLAIN)


def _fits(fact: Fact, words: str) -> bool:
    """Not "the past about two months", "the past one year" or "one month written notice"."""
    if not fact.is_fixed:
        return not (words.startswith("over") and fact.before.endswith(("across ", "over ")))
    determined = re.search(r"\b(?:[Tt]he|an?|your|our|its) (?:[a-z]+ )?$", fact.before) and not fact.quantity.qualifier
    following = re.match(r" ([a-z]+)(?: to\b)?", fact.after)
    compound = following and following[0].strip() not in {*FUNCTION_WORDS, "prior to", "following", "ago"}
    return not (determined and words.startswith(("about", "one "))) and not (compound and re.search(r"\bone ", words))


def _text(template: Template, fact: Fact, words: str) -> str:
    if template.negated:
        fact = replace(fact, before=re.sub(r"^ (was|were) ", r" \1 not ", fact.before))
    clause = fact.clause(f"{template.preposition} {words}".strip())
    if template.opening and not fact.subject and clause.split()[0].lower() in FUNCTION_WORDS:
        clause = clause[0].lower() + clause[1:]
    return as_sentence(f"{template.opening} {clause}".strip())


def options(template: Template, fact: Fact) -> dict[str, list[str]]:
    """Every claim that a template makes of a fact, by label, the nearest to the truth first."""
    found: dict[str, list[str]] = {}
    if template.opening and not fact.subject and not re.match(r"You|We|The |An? |Either|Each", fact.before):
        return found  # a document's sentence may open with a name, or with a word that must lose its capital
    if template.preposition not in ("", "in") and fact.after:
        return found  # "opened before June 1998 in Paris"
    for expression in template.express(fact.quantity):
        label = expression.label(fact.quantity, template.is_reversed)
        doubtful = fact.is_fixed and is_weaker(expression, fact.quantity, fact.is_reversed)
        if label and not doubtful and _fits(fact, expression.text) and (label == NOT_ENOUGH_INFO or not fact.is_silent):
            found.setdefault(label, []).append(_text(template, fact, expression.text))
    return found


def _claim(attack: str, template: Template, fact: Fact, label: str, text: str) -> Claim:
    evidence = tuple(dict.fromkeys((ground.article.id, ground.sentence.line) for ground in fact.grounds))
    wiki_a, *others = dict.fromkeys(page for page, _ in evidence)
    return Claim(
        text,
        attack,
        wiki_a,
        others[0] if others else None,
        context_of(fact.grounds),
        label=label,
        label_source="construction",
        evidence=() if label == NOT_ENOUGH_INFO else (evidence,),
        wording=template.name,
    )


@dataclass
class Taken:
    """What earlier sets have taken, which a later one must leave."""

    sentences: set[Sentence] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    uses: Counter[Sentence] = field(default_factory=Counter)  # sets, over all passes


def claim_set(
    pool: Pool, attack: str, template: Template, near: bool, random: Random, taken: Taken, whole: bool = False
) -> list[Claim]:
    """A true claim, a false one and, if any fact leaves its quantity open, an unverifiable one. Or none.

    Numbers and dates are `near` the truth, or anywhere in the template's reach. A `whole` set must have all three.
    """
    pages, claims = pool.by_page(template.source), dict[str, Claim]()
    if whole and not any(fact.quantity.is_open for facts in pages for fact in facts):
        return []
    drawn: set[Sentence] = set()
    for fact in islice(_shuffled(pages, random), TRIES):
        sentences = {ground.sentence for ground in fact.grounds}
        offered = {} if sentences & taken.sentences else options(template, fact)
        found = {label: new for label, texts in offered.items() if (new := [t for t in texts if t not in taken.texts])}
        wanted = [label for label in LABELS if label in found and label not in claims]
        if len(wanted) > (not claims) and NOT_ENOUGH_INFO in wanted and says_more(fact, pool.retriever):
            wanted.remove(NOT_ENOUGH_INFO)
        if len(wanted) > (not claims) and is_certain(fact, pool.entails):  # the first fact must give two labels
            drawn |= sentences
            for label in wanted:
                texts = found[label][:NEAREST] if near else found[label]
                claims[label] = _claim(attack, template, fact, label, random.choice(texts))
        if len(claims) == len(LABELS):
            break
    if not claims.keys() >= {*(LABELS if whole else (SUPPORTS, REFUTES))}:
        return []
    taken.sentences |= drawn
    taken.uses.update(drawn)
    taken.texts.update(claim.text for claim in claims.values())
    return random.sample(list(claims.values()), len(claims))


def _shuffled(pages: list[list[Fact]], random: Random) -> Iterator[Fact]:
    """One fact of each page, then another, so that a long table does not take over. Then the same again."""
    some = [random.sample(facts, len(facts)) for facts in random.sample(pages, min(len(pages), TRIES))]
    facts = [fact for layer in zip_longest(*some) for fact in layer if fact]
    return chain(facts, facts)  # a fact that could not open a set may yet complete one


def _one_pass(pool: Pool, attacks: Sequence[str], random: Random, taken: Taken) -> Iterator[list[Claim]]:
    """The attacks take turns, each with any template that still has a sentence to use.

    Sums, ranks and rules seldom leave anything open. They wait while too many sets have been mere pairs.
    """
    live = {(attack, whole): list(TEMPLATES[attack]) for attack in attacks for whole in (False, True)}
    sizes: list[int] = []
    for attack in cycle(attack for attack in TURNS if attack in attacks):
        whole = sizes.count(2) > PAIR_SHARE * len(sizes) and any(live[other, True] for other in attacks)
        while templates := live[attack, whole]:
            (template,) = random.choices(templates, [template.weight for template in templates])
            if made := claim_set(pool, attack, template, random.random() < NEAR_SHARE, random, taken, whole):
                sizes.append(len(made))
                yield made
                break
            templates.remove(template)
        if not any(live[other, False] for other in attacks):
            return


def claim_sets(pool: Pool, attacks: Sequence[str], random: Random) -> Iterator[list[Claim]]:
    """All that a pool has to give. Every sentence is used once before any is used again."""
    taken, made = Taken(), -1
    while made < len(taken.texts):
        made = len(taken.texts)
        taken.sentences = {sentence for sentence, sets in taken.uses.items() if 2 * sets >= MOST_USES}
        yield from _one_pass(pool, attacks, random, taken)
