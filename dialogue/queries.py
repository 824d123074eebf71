"""What a chat model is asked, and what it replies."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Query:
    turns: tuple[str, ...]  # the user's and the model's by turns, ending with the user's
    system: str = ""
    tokens: int = 24  # the longest reply from a Hugging Face model
    nucleus: float = 0  # 0 is greedy
    seed: str = ""
    watched: tuple[str, ...] = ()  # words whose margins are wanted

    @property
    def messages(self) -> list[dict[str, str]]:
        said = [{"role": ("user", "assistant")[index % 2], "content": text} for index, text in enumerate(self.turns)]
        return [{"role": "system", "content": self.system}] * bool(self.system) + said


@dataclass(frozen=True)
class Reply:
    text: str
    # For a watched word, the most by which it led the likeliest other token. Missing where that cannot be seen.
    margins: dict[str, float] = field(default_factory=dict)
