"""The two ways to train GEM."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    rank: int  # 0 trains every block whole, with the target encoder starting from scratch
    batch: int  # contexts a step
    epochs: float
    learning_rate: float
    decay: bool  # warm up and wind down the learning rate


RECIPES = {
    "paper": Recipe(rank=0, batch=16, epochs=6, learning_rate=1e-5, decay=False),
    "compact": Recipe(rank=8, batch=4, epochs=2, learning_rate=1.2e-3, decay=True),
}
