"""The presets and the attacks, by name, and the pretrained models that they use."""

from collections.abc import Sequence

from attacks.constructed.templates import TEMPLATES
from data.errors import UserError
from filters.names import ENTAILMENT, TOXICITY

GUIDED, PAPER = PRESETS = ("guided", "paper")
GEM, GEM_SUPPORT, GEM_EDIT = GENERATED = ("gem", "gem-support", "gem-edit")
CONSTRUCTED = "constructed"
ATTACKS = (*GENERATED, *TEMPLATES)
# Each stream's turns in one round. `gem` is mostly unverifiable, `gem-support` true and `gem-edit` mostly false.
TURNS = {GEM: 3, GEM_SUPPORT: 2, GEM_EDIT: 2, CONSTRUCTED: 2}

TDGPN, BEST_OF_N = METHODS = ("tdgpn", "best-of-n")

LIKENESS = "sentence-transformers/all-MiniLM-L6-v2"


def choose_attacks(listed: str, preset: str, can_edit: bool = True) -> list[str]:
    """The attacks that `--attacks` names, in a fixed order. Only a checkpoint that learnt contrast sets can edit."""
    groups = {"all": [GEM]} if preset == PAPER else {"all": list(ATTACKS), CONSTRUCTED: list(TEMPLATES)}
    names = {name.strip().lower() for name in listed.split(",")} - {""}
    if unknown := sorted(names - {*groups, *groups["all"]}) or ([] if names else [listed]):
        raise UserError(f"--attacks {unknown[0]}: the {preset} preset has {', '.join([*groups['all'], *groups])}.")
    if GEM_EDIT in names and not can_edit:
        raise UserError(f"--attacks {GEM_EDIT}: this --model has not learnt to edit. TrainModel --claims teaches it.")
    chosen = {attack for name in names for attack in groups.get(name, [name])}
    return [attack for attack in ATTACKS if attack in chosen and (can_edit or attack != GEM_EDIT)]


def streams(attacks: Sequence[str]) -> dict[str, list[str]]:
    """Each of GEM's attacks has shards of its own. The constructed ones share theirs, and with them the facts."""
    kinds = [attack for attack in attacks if attack in TEMPLATES]
    return {attack: [attack] for attack in attacks if attack not in TEMPLATES} | ({CONSTRUCTED: kinds} if kinds else {})


def round_robin(attacks: Sequence[str]) -> list[str]:
    """One round of turns, each stream's spread evenly through it."""
    names = list(streams(attacks))
    turns = [(turn / TURNS[name], index, name) for index, name in enumerate(names) for turn in range(TURNS[name])]
    return [name for _, _, name in sorted(turns)]


def models_used(preset: str) -> list[str]:
    """The pretrained models that a preset needs beside GEM's base."""
    return [] if preset == PAPER else [TOXICITY, ENTAILMENT]
