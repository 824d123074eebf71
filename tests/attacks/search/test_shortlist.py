from attacks.search.generated import Trial
from attacks.search.shortlist import Shortlist
from attacks.shards import VISITS, Shard
from data.claims import Claim


def shard(*doubts):
    claims = [(visit, Claim(str(doubt), "gem")) for visit, doubt in enumerate(doubts)]
    return Shard([*claims, (0, Claim("0", "gem").rejected("markup"))], VISITS, len(doubts), {})


def admitted(shortlist, given, paid_for):
    found = shortlist.admit(given, paid_for)
    assert [claim.reason for _, claim in found.claims if claim.reason] == ["markup"]
    return [float(claim.text) for claim in found.kept(0).values()]


def test_breaks_pass_at_once_and_the_next_hardest_as_they_are_paid_for():
    shortlist = Shortlist(lambda claim: Trial(confidence=1, doubt=float(claim.text), natural=1))
    assert admitted(shortlist, shard(0.1, 0.9, 0.4, 0.6), 0.5) == [0.9, 0.6]
    assert admitted(shortlist, shard(0.2, 0.3), 2.9) == []
    assert admitted(shortlist, shard(0.0), 4) == [0.4, 0.3]
    assert admitted(shortlist, shard(), 4) == [0.2, 0.1, 0.0]  # the corpus is used up
    assert not shortlist.held
