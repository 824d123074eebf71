import pytest
import torch

from data.targets import Targets
from gem.checkpoints import SHIPPED
from gem.decoding import Candidate, Prompt, Sampling, complete, decode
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


@pytest.mark.parametrize("model", ["tiny", pytest.param("shipped", marks=pytest.mark.slow)])
def test_cached_batched_greedy_decoding_equals_one_at_a_time(model, tiny_gem):
    gem = tiny_gem if model == "tiny" else load_gem(SHIPPED, device=EXACT)
    steps = 9 if model == "tiny" else 4
    expected = [[_greedy_without_a_cache(gem, p, candidate, steps) for candidate in p.candidates] for p in PROMPTS]
    assert list(decode(gem, PROMPTS, Sampling(temperature=0, max_tokens=steps))) == expected


def test_a_sample_follows_from_its_seed_and_not_from_its_batch(tiny_gem):
    sampling = Sampling(temperature=1, max_tokens=6)
    assert list(decode(tiny_gem, PROMPTS, sampling)) == [next(decode(tiny_gem, [p], sampling)) for p in PROMPTS]
    seeds = [Prompt("", "Oslo", [Candidate(Targets(), seed) for seed in range(5)])]
    assert len(set(next(decode(tiny_gem, seeds, sampling)))) == 5
    assert len(set(next(decode(tiny_gem, seeds, Sampling(temperature=1, top_k=1, max_tokens=6))))) == 1


def test_candidates_that_share_their_start_write_what_each_would_alone_however_many_they_are(tiny_gem, monkeypatch):
    sampling = Sampling(temperature=1, top_k=2, max_tokens=5)
    candidates = [Candidate(Targets(("port",) * (seed % 2)), seed) for seed in range(70)]
    alone = [text for (text,) in decode(tiny_gem, [Prompt("Norway.", "Oslo", [c]) for c in candidates], sampling)]
    read, forward = [], tiny_gem.model.forward
    monkeypatch.setattr(tiny_gem.model, "forward", lambda s, *rest: read.append(len(s.tokens)) or forward(s, *rest))
    assert list(decode(tiny_gem, [Prompt("Norway.", "Oslo", candidates)], sampling)) == [alone]
    assert len(set(alone)) > 20
    assert sum(read) < 70 * 5 / 2


def dictated(gem, opening, text, cue=""):
    """What is kept when the model is made to write a text."""
    tokens = (*gem.tokenizer.encode(text), gem.tokenizer.end_of_text)
    prompt = Prompt("", opening, [Candidate(Targets(), 0, cue, prefix=tokens)])
    ((kept,),) = decode(gem, [prompt], Sampling(top_k=gem.model.config.vocabulary, max_tokens=20))
    return kept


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
    assert dictated(tiny_gem, opening, text) == opening + kept


def test_a_cued_sentence_runs_to_the_end_of_its_line_and_leaves_the_cue_out(tiny_gem):
    assert dictated(tiny_gem, "", " Yahoo! Japan is old.\nFalse: No.", "Fact:") == "Yahoo! Japan is old."


def first_words(gem, **sampling):
    candidates = [Candidate(Targets(("Bergen",)), seed, "Fact:") for seed in range(6)]
    return next(decode(gem, [Prompt("Norway.", "", candidates)], Sampling(max_tokens=1, **sampling)))


def test_the_bias_draws_a_sentence_to_its_target_word(tiny_gem):
    first = tiny_gem.tokenizer.decode(tiny_gem.tokenizer.present("Bergen")[:1]).strip()
    assert first not in first_words(tiny_gem, top_k=50_000)
    assert set(first_words(tiny_gem, top_k=50_000, target_bias=99)) == {first}


def test_a_prefix_is_taken_again_with_the_same_odds(tiny_gem):
    def written(seed, prefix=()):
        prompt = Prompt("Norway.", "Oslo", [Candidate(Targets(), seed, prefix=prefix)])
        return next(complete(tiny_gem, [prompt], Sampling(temperature=1, max_tokens=8)))[0]

    first = written(0)
    again = written(1, first.tokens[:4])
    assert (again.tokens[:4], again.log_probabilities[:4]) == (first.tokens[:4], first.log_probabilities[:4])
    assert again.tokens != first.tokens


def test_finished_rows_leave_the_batch_and_the_others_are_unchanged(tiny_gem):
    ended = Prompt("Hi.", "A", [Candidate(Targets(), 0, prefix=(tiny_gem.tokenizer.end_of_text,))])
    sampling = Sampling(temperature=1, top_k=tiny_gem.model.config.vocabulary, max_tokens=4)
    assert list(decode(tiny_gem, [ended, PROMPTS[0], ended], sampling))[1] == next(
        decode(tiny_gem, PROMPTS[:1], sampling)
    )


def test_inputs_longer_than_gpt2s_positions_are_cut(tiny_gem):
    prompt = Prompt("word " * 3000, "Oslo", [Candidate(Targets(("cold",) * 500), 0)])
    assert next(decode(tiny_gem, [prompt], Sampling(max_tokens=3)))[0].startswith("Oslo")
