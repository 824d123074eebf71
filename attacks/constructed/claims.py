"""Making claims in sets: one of each label in the same template, and from the same fact as far as it allows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import cycle, islice, zip_longest
from random import Random

from attacks.constructed.certainty import context_of
from attacks.constructed.expressions import is_weaker
from attacks.constructed.facts import Fact, as_sentence
from attacks.constructed.pool import Pool
from attacks.constructed.templates import TEMPLATES, Template
from data.articles import Sentence
from data.claims import LABELS, NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Claim
from data.text.words import FUNCTION_WORDS
from filters.variety import MOST_USES

TRIES, OPENERS = 300, 40  # facts drawn for one set, and how many of them may try to open it
NEAREST, NEAR_SHARE = 2, 0.7  # this share of sets takes one of so many numbers that are nearest to the truth
PAIR_SHARE = 0.2  # of sets, that may lack an unverifiable claim while a whole one can be made
# One round of turns. The other four attacks have fewer facts or read less naturally.
_PLAIN = ("comparison", "calculation", "paraphrase")
TURNS = (*_PLAIN, "negation", "chain", "polysemy", "double-negation", *_PLAIN)

Options = dict[str, dict[str, str]]  # by label: each claim, and the last two words of its quantity


def _fits(fact: Fact, words: str) -> bool:
    """Not "the past about two months", "the past one year" or "one month written notice"."""
    if not fact.is_fixed:
        return not (words.startswith("over") and fact.before.endswith(("across ", "over ")))
    determined = re.search(r"\b(?:[Tt]he|an?|your|our|its) (?:[a-z]+ )?$", fact.before) and not fact.quantity.qualifier
    following = re.match(r" ([a-z]+)(?: to\b)?", fact.after)
    compound = following and following[0].strip() not in {*FUNCTION_WORDS, "prior to", "following", "ago"}
    singular = re.search(r"\b(?:one|about an?) ", words)
    return not (determined and words.startswith(("about", "one "))) and not (compound and singular)


def _text(template: Template, fact: Fact, words: str) -> str:
    if template.negated:
        fact = replace(fact, before=re.sub(r"^ (was|were) ", r" \1 not ", fact.before))
    clause = fact.clause(f"{template.preposition} {words}".strip())
    if template.opening and not fact.subject and re.split(r"\W", clause)[0].lower() in FUNCTION_WORDS:
        clause = clause[0].lower() + clause[1:]
    return as_sentence(f"{template.opening} {clause}".strip())


def options(template: Template, fact: Fact) -> Options:
    """Every claim that a template makes of a fact, the nearest to the truth first."""
    found: Options = {}
    if template.opening and not fact.subject and not re.match(r"You|We|The |An? |Either|Each", fact.before):
        return found  # a document's sentence may open with a name, or with a word that must lose its capital
    if template.preposition not in ("", "in") and fact.after:
        return found  # "opened before June 1998 in Paris"
    quantity = replace(fact.quantity, is_open=True) if fact.is_silent else fact.quantity
    for expression in template.express(fact.quantity):
        label = expression.label(quantity, template.is_reversed)
        doubtful = fact.is_fixed and is_weaker(expression, fact.quantity, fact.is_reversed)
        if label and not doubtful and _fits(fact, expression.text) and (label == NOT_ENOUGH_INFO or not fact.is_silent):
            found.setdefault(label, {})[_text(template, fact, expression.text)] = " ".join(expression.text.split()[-2:])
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
    words: Counter[tuple[str, str]] = field(default_factory=Counter)  # claims, by their quantity's words and label

    def lean(self, words: str, label: str) -> int:
        """How far these words for a quantity would already point to this label."""
        return len(LABELS) * self.words[words, label] - sum(self.words[words, other] for other in LABELS)


def _can_join(fact: Fact, opener: Fact) -> bool:
    """An unsaid "within two weeks" must stand beside a stated one, or "within" would give its label away."""
    ours, theirs = fact.quantity, opener.quantity
    return not fact.is_silent or (
        ours.kind == theirs.kind and (not fact.is_fixed or ours.qualifier == theirs.qualifier)
    )


def _drafts(
    pool: Pool, facts: list[Fact], offered: Callable[[Fact], Options], whole: bool
) -> Iterator[dict[str, Fact]]:
    """The fact for each label of a set. One of them gives two labels. None is confirmed yet, as that takes a model."""

    def gives(fact: Fact, label: str) -> bool:
        return label in offered(fact) and not pool.is_refused(fact) and (label != NOT_ENOUGH_INFO or pool.is_open(fact))

    openers = (fact for fact in facts if len(offered(fact)) > 1)
    for opener in islice(openers, OPENERS):
        if len(draft := {label: opener for label in LABELS if gives(opener, label)}) > 1:
            for label in set(LABELS) - draft.keys():
                others = (fact for fact in facts if _can_join(fact, opener) and gives(fact, label))
                if other := next(others, None):
                    draft[label] = other
            yield from [draft] * (draft.keys() >= {*(LABELS if whole else (SUPPORTS, REFUTES))})


def claim_set(
    pool: Pool, attack: str, template: Template, near: bool, random: Random, taken: Taken, whole: bool = False
) -> list[Claim]:
    """A true claim, a false one and, if any fact leaves its quantity open, an unverifiable one. Or none.

    Numbers and dates are `near` the truth, or anywhere in the template's reach. A `whole` set must have all three.
    """

    @cache
    def offered(fact: Fact) -> Options:
        new = {
            label: {t: w for t, w in found.items() if t not in taken.texts}
            for label, found in options(template, fact).items()
        }
        return {label: found for label, found in new.items() if found}

    unused = (
        fact for fact in _shuffled(pool.by_page(template.source), random) if taken.sentences.isdisjoint(fact.sentences)
    )
    facts = list(islice(unused, TRIES))
    if whole and not any(fact.quantity.is_open or fact.is_silent for fact in facts):
        return []
    draft = next(
        (draft for draft in _drafts(pool, facts, offered, whole) if all(map(pool.confirm, draft.values()))), {}
    )
    claims = []
    for label, fact in sorted(draft.items(), reverse=True):
        found = list(offered(fact)[label].items())
        # The very nearest alone would hint at the label: an open month would always be "early" in its year.
        drawn = found[: 1 if template.hard and label != NOT_ENOUGH_INFO else NEAREST] if near else found
        found[: len(drawn)] = random.sample(drawn, len(drawn))
        text, words = min(found, key=lambda one: taken.lean(one[1], label))
        taken.texts.add(text)
        taken.words[words, label] += 1
        claims.append(_claim(attack, template, fact, label, text))
    used = {sentence for fact in draft.values() for sentence in fact.sentences}
    taken.sentences |= used
    taken.uses.update(used)
    return random.sample(claims, len(claims))


def _shuffled(pages: list[list[Fact]], random: Random) -> Iterator[Fact]:
    """One fact of each page, then another, so that a long table does not take over."""
    some = [random.sample(facts, len(facts)) for facts in random.sample(pages, min(len(pages), TRIES))]
    return (fact for layer in zip_longest(*some) for fact in layer if fact)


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
