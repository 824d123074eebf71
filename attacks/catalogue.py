"""The presets and the attacks, by name, and the pretrained models that they use."""

from collections.abc import Sequence

from data.errors import UserError

GUIDED, PAPER = PRESETS = ("guided", "paper")
GEM, GEM_SUPPORT = "gem", "gem-support"
TURNS = {GEM: 2, GEM_SUPPORT: 1}  # each attack's turns in a round of the rota

LIKENESS = "sentence-transformers/all-MiniLM-L6-v2"
NAMES = "dslim/distilbert-NER"
FLUENCY = "HuggingFaceTB/SmolLM2-135M"
TOXICITY = "unitary/toxic-bert"
ENTAILMENT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


def choose_attacks(listed: str, preset: str) -> list[str]:
    """The attacks that `--attacks` names, in a fixed order."""
    offered = [GEM] if preset == PAPER else list(TURNS)
    names = {name.strip().lower() for name in listed.split(",")} - {""}
    if unknown := sorted(names - {"all", *offered}) or ([] if names else [listed]):
        raise UserError(f"--attacks {unknown[0]}: the {preset} preset has {', '.join(offered)}, or all.")
    return [name for name in offered if name in names or "all" in names]


def rota(attacks: Sequence[str]) -> list[str]:
    """One round of turns, with each attack's turns spread evenly through it."""
    turns = [(turn / TURNS[name], place, name) for place, name in enumerate(attacks) for turn in range(TURNS[name])]
    return [name for _, _, name in sorted(turns)]


def models_used(preset: str, attack: str) -> list[str]:
    if preset == PAPER:
        return []
    return [FLUENCY, TOXICITY, *([LIKENESS, NAMES] if attack == GEM else [ENTAILMENT])]
