"""The two ways to train GEM."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    rank: int  # 0 trains every block whole, with the target encoder starting from scratch
    batch: int  # contexts a step
    epochs: float
    learning_rate: float
    decay: bool  # warm up and wind down the learning rate
    claim_share: float  # of samples that are claims; the rest are the paper's
    target_words: bool = True  # False tunes plain GPT-2, as a baseline


RECIPES = {
    "paper": Recipe(rank=0, batch=16, epochs=6, learning_rate=1e-5, decay=False, claim_share=0),
    "compact": Recipe(rank=16, batch=6, epochs=2, learning_rate=1.5e-3, decay=True, claim_share=0.97),
}
