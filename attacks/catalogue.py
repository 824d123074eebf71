"""The presets and the attacks, by name, and the pretrained models that they use."""

from collections.abc import Sequence

from attacks.constructed.templates import TEMPLATES
from data.errors import UserError
from filters.names import ENTAILMENT, FLUENCY, TOXICITY

GUIDED, PAPER = PRESETS = ("guided", "paper")
GEM, GEM_SUPPORT, CONSTRUCTED = "gem", "gem-support", "constructed"
ATTACKS = (GEM, GEM_SUPPORT, *TEMPLATES)
# Each stream's turns in one round.
TURNS = {GEM: 4, GEM_SUPPORT: 2, CONSTRUCTED: 3}

TDGPN, BEST_OF_N = METHODS = ("tdgpn", "best-of-n")

LIKENESS = "sentence-transformers/all-MiniLM-L6-v2"
NAMES = "dslim/distilbert-NER"
JUDGES = ("facebook/bart-large-mnli", ENTAILMENT, "cross-encoder/nli-deberta-v3-small")


def choose_attacks(listed: str, preset: str) -> list[str]:
    """The attacks that `--attacks` names, in a fixed order."""
    groups = {"all": [GEM]} if preset == PAPER else {"all": list(ATTACKS), CONSTRUCTED: list(TEMPLATES)}
    names = {name.strip().lower() for name in listed.split(",")} - {""}
    if unknown := sorted(names - {*groups, *groups["all"]}) or ([] if names else [listed]):
        raise UserError(f"--attacks {unknown[0]}: the {preset} preset has {', '.join([*groups['all'], *groups])}.")
    chosen = {attack for name in names for attack in groups.get(name, [name])}
    return [attack for attack in ATTACKS if attack in chosen]


def streams(attacks: Sequence[str]) -> dict[str, list[str]]:
    """Each of GEM's attacks has shards of its own. The constructed ones share theirs, and with them the facts."""
    kinds = [attack for attack in attacks if attack in TEMPLATES]
    return {attack: [attack] for attack in attacks if attack not in TEMPLATES} | ({CONSTRUCTED: kinds} if kinds else {})


def round_robin(attacks: Sequence[str]) -> list[str]:
    """One round of turns, each stream's spread evenly through it."""
    names = list(streams(attacks))
    turns = [(turn / TURNS[name], place, name) for place, name in enumerate(names) for turn in range(TURNS[name])]
    return [name for _, _, name in sorted(turns)]


def models_used(preset: str, stream: str) -> list[str]:
    by_stream = {GEM: [FLUENCY, LIKENESS, NAMES], GEM_SUPPORT: [FLUENCY, ENTAILMENT], CONSTRUCTED: []}
    return [] if preset == PAPER else [TOXICITY, *by_stream[stream]]


def choose_judge(checkers: Sequence[str]) -> str:
    """An NLI model that is none of those under attack."""
    taken = {checker.lower().rstrip("/").rpartition("/")[2] for checker in checkers}
    if free := [judge for judge in JUDGES if judge.lower().rpartition("/")[2] not in taken]:
        return free[0]
    raise UserError(f"--checker: leave one of {', '.join(JUDGES)} out, to judge GEM's claims.")
