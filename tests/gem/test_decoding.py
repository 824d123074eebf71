import pytest
import torch

from data.targets import Targets
from gem.checkpoints import SHIPPED
from gem.decoding import Candidate, Prompt, Sampling, decode
from gem.runtime.device import EXACT
from gem.samples import Continuation, Sample
from gem.scoring import predict
from gem.weights import load_gem

PROMPTS = [
    Prompt("Oslo is a city in Norway.", "Oslo", [Candidate(Targets(("port", "founded")), 1), Candidate(Targets(), 2)]),
    Prompt("", "The Danube", [Candidate(Targets(("flows", "through", "ten", "countries", "Black", "Sea")), 3)]),
    Prompt("Ada Marsh was a poet. She lived in Leeds for many years.", "Ada Marsh", [Candidate(Targets(("odes",)), 4)]),
]


@torch.no_grad()
def _greedy_without_a_cache(gem, prompt, candidate, steps):
    context, targets = gem.tokenizer.context(prompt.context, 99), gem.tokenizer.targets(candidate.targets, 99)
    tokens = gem.tokenizer.present(prompt.opening)
    for _ in range(steps):
        logits, _ = predict(gem.model, [Sample(context, [Continuation(targets, [*tokens, 0], len(tokens))])])
        tokens.append(logits[0].argmax().item())
    return gem.tokenizer.decode(tokens).strip(" ").partition("\n")[0]


@pytest.mark.parametrize("model", ["tiny", "shipped"])
def test_cached_batched_greedy_decoding_equals_one_at_a_time(model, tiny_gem):
    gem = tiny_gem if model == "tiny" else load_gem(SHIPPED, device=EXACT)
    expected = [[_greedy_without_a_cache(gem, p, candidate, 9) for candidate in p.candidates] for p in PROMPTS]
    assert list(decode(gem, PROMPTS, Sampling(temperature=0, max_tokens=9))) == expected


def test_a_sample_follows_from_its_seed_and_not_from_its_batch(tiny_gem):
    sampling = Sampling(temperature=1, max_tokens=6)
    assert list(decode(tiny_gem, PROMPTS, sampling)) == [next(decode(tiny_gem, [p], sampling)) for p in PROMPTS]
    seeds = [Prompt("", "Oslo", [Candidate(Targets(), seed) for seed in range(5)])]
    assert len(set(next(decode(tiny_gem, seeds, sampling)))) == 5
    assert len(set(next(decode(tiny_gem, seeds, Sampling(temperature=1, top_k=1, max_tokens=6))))) == 1


class Dictation:
    """Makes the model write a given text."""

    def __init__(self, gem, text):
        self.tokens, self.tokenizer = iter(gem.tokenizer.encode(text)), gem.tokenizer

    def choices(self, text):
        return None

    def pulls(self, text):
        return {next(self.tokens, self.tokenizer.end_of_text): 1000.0}

    def allows(self, text, piece):
        return True


@pytest.mark.parametrize(
    ("opening", "text", "kept"),
    [
        ("Ada", " left St. Louis for the U.S. Senate. She was old.", " left St. Louis for the U.S. Senate."),
        ("Ada", " lives in the U.S. She is old.", " lives in the U.S."),
        ("Stop. Go", " is a film by Doğan Öz.\nIt is long.", " is a film by Doğan Öz."),
        ("Ada", " is old.", " is old."),
        ("Ada", " is", " is<|endoftext|>"),
    ],
)
def test_decoding_stops_at_the_true_end_of_the_first_sentence(tiny_gem, opening, text, kept):
    prompt = Prompt("", opening, [Candidate(Targets(), 0, Dictation(tiny_gem, text))])
    assert list(decode(tiny_gem, [prompt], Sampling())) == [[opening + kept]]


class Forcing:
    def __init__(self, gem, text):
        self.tokens = iter(gem.tokenizer.encode(text))

    def choices(self, text):
        return next(([token] for token in self.tokens), None)

    def pulls(self, text):
        return {}

    def allows(self, text, piece):
        return True


def test_forced_tokens_act_as_if_they_had_been_written(tiny_gem):
    forced = [Candidate(Targets(("port",)), 0, Forcing(tiny_gem, text)) for text in (" is a cold", " was")]
    ((long, short),) = decode(tiny_gem, [Prompt("Norway.", "Oslo", forced)], Sampling(temperature=0, max_tokens=7))
    assert long == _greedy_without_a_cache(tiny_gem, Prompt("Norway.", "Oslo is a cold", []), forced[0], 4)
    assert short == _greedy_without_a_cache(tiny_gem, Prompt("Norway.", "Oslo was", []), forced[1], 6)


class Among(Forcing):
    def choices(self, text):
        return self.listed


def test_a_choice_is_drawn_by_the_models_own_odds(tiny_gem):
    def first_tokens(constraint):
        prompt = Prompt("Norway.", "Oslo", [Candidate(Targets(), seed, constraint) for seed in range(40)])
        return next(decode(tiny_gem, [prompt], Sampling(temperature=1, top_k=3, max_tokens=1)))

    free, among = first_tokens(None), Among(tiny_gem, "")
    among.listed = sorted({tiny_gem.tokenizer.encode(text.removeprefix("Oslo"))[0] for text in free})
    assert len(among.listed) == 3
    assert first_tokens(among) == free


def test_inputs_longer_than_gpt2s_positions_are_cut(tiny_gem):
    prompt = Prompt("word " * 3000, "Oslo", [Candidate(Targets(("cold",) * 500), 0)])
    assert next(decode(tiny_gem, [prompt], Sampling(max_tokens=3)))[0].startswith("Oslo")
