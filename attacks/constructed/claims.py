"""Putting a quantity into a wording, so that the claim has a chosen label."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from attacks.constructed.quantities import Pool, Quantity
from attacks.constructed.templates import IS, IS_NOT, TEMPLATES, Template
from data.claims import LABELS, NOT_ENOUGH_INFO, SUPPORTS, Claim
from filters.variety import MOST_USES, facts_used

TRIES = 30
NEAR, FAR = range(1, 4), range(4, 10)  # how many steps a wrong number may stray
LATEST_YEAR = 2020
# A fact is used once in a round, so that claims spread over many articles. These attacks have few facts to use.
_USES = {"chain": MOST_USES, "polysemy": 2}


def _number(wording: Template, quantity: Quantity, true: bool, strays: range, random: Random) -> int | None:
    """An n that makes the claim true or false beyond doubt, if this draw allows one."""
    value, exact = quantity.value, wording.test in (IS, IS_NOT)
    if "{n}" not in wording.text:
        return 0 if wording.test(value, 0) == true else None
    if exact and wording.test(value, value) == true:
        return value
    distance = quantity.slack + wording.step * random.choice(strays) + quantity.slack * random.choice(strays) // 2
    number = value + (wording.lure if wording.lure and strays is NEAR else random.choice((-1, 1)) * distance)
    if exact and (not wording.show(value) or wording.show(number) == wording.show(value)):
        return None
    future = quantity.slots.get("did") and value <= LATEST_YEAR < number
    return number if wording.test(value, number) == true and not future else None


def _text(wording: Template, quantity: Quantity, shown: str) -> str:
    pattern = wording.text if '"' not in quantity.slots["it"] else wording.text.replace('"', "'")
    if quantity.slots.get("did") == quantity.slots.get("did2"):  # "Ada was born before Bo", with no second "was born"
        pattern = re.sub(r"(?<=\{did\})((?: [\w{}]+)*? (?:before|after|than) \{it2\}) \{did2\}", r"\1", pattern)
    text = re.sub(r"[,.]\.$", ".", pattern.format(n=shown, **quantity.slots)).replace(",,", ",")
    return re.sub(r"(^|(?<=sentence [\"']))the ", "The ", text)


def construct(pool: Pool, attack: str, wording: Template, label: str, strays: range, random: Random) -> Claim | None:
    """One try, which fails where the facts drawn cannot be given this label."""
    quantity = wording.draw(pool, label != NOT_ENOUGH_INFO, random)
    if quantity is None:
        return None
    number = (
        quantity.value if label == NOT_ENOUGH_INFO else _number(wording, quantity, label == SUPPORTS, strays, random)
    )
    if number is None or not (shown := wording.show(number)):
        return None
    # A made-up year leaves its century open only near the century's edge.
    if label == NOT_ENOUGH_INFO and wording.step > 10 and wording.show(number) == wording.show(number - 10):
        return None
    evidence = tuple(dict.fromkeys(quantity.evidence))
    wiki_a, *others = dict.fromkeys([*quantity.pages, *(page for page, _ in evidence)])
    return Claim(
        _text(wording, quantity, shown),
        attack,
        wiki_a,
        others[0] if others else None,
        label=label,
        label_source="construction",
        evidence=(evidence,) if evidence else (),
        wording=wording.text,
    )


def triple(
    pool: Pool, attack: str, wording: Template, strays: range, random: Random, used: Counter[object], most: int
) -> list[Claim]:
    """One claim of each label in the same wording, or none. No fact is `used` more than `most` times."""
    claims: list[Claim] = []
    added: Counter[object] = Counter()
    for label in random.sample(LABELS, 3):
        tries = (construct(pool, attack, wording, label, strays, random) for _ in range(TRIES))
        claim = next((c for c in tries if c and all(used[f] + added[f] < most for f in facts_used(c))), None)
        if claim is None:
            return []
        claims.append(claim)
        added.update(facts_used(claim))
    used.update(added)
    return claims


def triples(pool: Pool, attacks: Sequence[str], random: Random) -> Iterator[list[Claim]]:
    """The attacks take turns, and so do each one's wordings, until the pool's facts are used up."""
    used: Counter[object] = Counter()
    live = {attack: random.sample(TEMPLATES[attack], len(TEMPLATES[attack])) for attack in attacks}
    while any(live.values()):
        for attack, wordings in live.items():
            while wordings:
                wording = wordings.pop(0)
                if made := triple(
                    pool, attack, wording, random.choice((NEAR, FAR)), random, used, _USES.get(attack, 1)
                ):
                    wordings.append(wording)
                    yield made
                    break
