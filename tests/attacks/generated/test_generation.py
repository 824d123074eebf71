from dataclasses import replace
from random import Random

import pytest

from attacks.catalogue import LIKENESS, NAMES, choose_attacks
from attacks.generated.briefs import Brief, Plan
from attacks.generated.generation import Generation
from attacks.generated.joints import AND, DIRECT, PREPOSITION
from attacks.generated.pairing import Pair
from attacks.generated.planning import mixing_brief, supporting_brief
from data.errors import UserError
from data.targets import GAP, Targets
from data.text.words import words
from gem.checkpoints import SHIPPED
from gem.runtime.pretrained import NameTagger, SentenceEncoder, loaded
from gem.weights import load_gem

WIKI = """
# Ada Marsh
Ada Marsh (/ˈeɪdə/; 1901 – 1950) was an English poet and teacher. She was born in [[Leeds]] in 1901.
She studied painting under [[Thomas Cole|the painter Thomas Cole]] for many years. She was jailed for fraud in Paris.
# Leeds
Leeds is a large industrial city in the north of England. It is twinned with [[Dortmund]].
It was the home of Henry Moore.
# Blue Hour (album)
Blue Hour is the second studio album by the singer [[Thomas Cole|Cole]].
It was recorded in London with a string quartet.
# Thomas Cole
Thomas Cole (born 1870) is an American physician. He was educated in Boston. He married Mary Lane and raised bees.
"""


@pytest.fixture
def corpus(wiki):
    return wiki(WIKI)


def mixed(corpus, wiki_a, wiki_b):
    return mixing_brief(
        corpus, Pair(0, wiki_a, wiki_b), Random(0), 99, loaded(NameTagger, NAMES), loaded(SentenceEncoder, LIKENESS)
    )


def test_the_papers_brief(corpus, vocabulary):
    (brief,) = Generation(corpus, vocabulary, "paper", "gem", 0).briefs(
        [Pair(0, "Blue_Hour_-LRB-album-RRB-", "Thomas_Cole")]
    )
    (plan,) = brief.plans
    assert brief.opening == "Blue Hour"
    assert set(plan.targets.items) < set(words("He was educated in Boston."))


def test_wiki_bs_names_enter_only_where_their_kind_fits(corpus):
    brief = mixed(corpus, "Ada_Marsh", "Leeds")
    plans = [" ".join(plan.targets.wanted) for plan in brief.plans]
    assert all(plan.borrowed for plan in brief.plans)
    assert any("under the painter Henry Moore" in plan for plan in plans)
    assert not any(wrong in plan for plan in plans for wrong in ("born in Henry", "painter Dortmund", "fraud"))
    assert "eɪdə" not in brief.context
    assert Brief.from_row(brief.as_row()) == brief


def test_an_album_is_not_called_a_physician(corpus):
    plans = mixed(corpus, "Blue_Hour_-LRB-album-RRB-", "Thomas_Cole").plans
    assert {name for plan in plans for name in plan.borrowed} == {"Boston", "Mary Lane"}
    assert not any("educated" in way for plan in plans for ways in plan.ways for way in ways)


def test_a_true_claim_joins_the_two_articles_and_names_its_evidence(corpus):
    best = supporting_brief(corpus, Pair(0, "Ada_Marsh", "Leeds"), Random(0), 3).plans[0]
    assert best.evidence[0] == ("Ada_Marsh", 1)
    assert best.evidence[1][0] == "Leeds"


def _brief(*plans):
    return Brief(Pair(0, "Ada_Marsh", "Leeds"), "", "Ada Marsh", plans)


def test_guidance_keeps_even_a_random_model_within_the_rules(corpus, vocabulary, tiny_gem):
    targets = Targets(("studied painting", "Zürich", "was born in 1901"), whole_phrases=True)
    plan = Plan(targets, ways=(DIRECT, PREPOSITION, AND))
    (texts,) = Generation(corpus, vocabulary, "guided", "gem", 0).write(tiny_gem, [_brief(*[plan] * 12)])
    assert len(set(texts)) > 1
    assert set(texts) <= {
        f"Ada Marsh studied painting{p} Zürich{j} was born in 1901." for p in PREPOSITION for j in AND
    }


def test_gems_own_words_pass_the_rules(corpus, vocabulary):
    plan = Plan(Targets(("studied painting in Leeds", GAP), whole_phrases=True), ways=(DIRECT,))
    generation, briefs = Generation(corpus, vocabulary, "guided", "gem", 0), [_brief(*[plan] * 16)]
    judged = [claim for _, claim in generation.judge(briefs, generation.write(load_gem(SHIPPED), briefs))]
    assert all(len(claim.text) > len("Ada Marsh studied painting in Leeds in.") for claim in judged)
    assert {claim.reason for claim in judged} <= {None, "not_best", "duplicate", "low_fluency"}


def test_each_candidate_gets_its_reason_and_the_best_is_kept(corpus, vocabulary):
    plan = Plan(Targets(("Leeds",)), evidence=(("Ada_Marsh", 1), ("Leeds", 0)))
    expected = {
        "Ada Marsh was born in Leeds, an industrial city in the north of England.": None,
        "Ada Marsh was born in a large English city.": "not_best",
        "Ada Marsh was born in a small village in the south of France.": "not_entailed",
        "Ada Marsh was a stupid and ugly woman from the north.": "toxic",
        "Ada Marsh was convicted of theft in the north.": "sensitive_matter",
    }
    briefs = [_brief(replace(plan, merit=1), *[plan] * 4)]
    judged = Generation(corpus, vocabulary, "guided", "gem-support", 0).judge(briefs, [list(expected)])
    assert {claim.text: claim.reason for _, claim in judged} == expected
    assert {(claim.label, claim.label_source) for _, claim in judged} == {("SUPPORTS", "model")}


def test_attack_names():
    assert choose_attacks(" GEM-support, gem", "guided") == ["gem", "gem-support"]
    assert choose_attacks("all", "paper") == ["gem"]
    for listed, preset in (("gems", "guided"), ("gem-support", "paper"), (",", "guided")):
        with pytest.raises(UserError, match="--attacks"):
            choose_attacks(listed, preset)
