"""Training and evaluation samples: a context, and the sentences to be written from it."""

from dataclasses import dataclass
from random import Random

from data.articles import Article
from data.index.corpus import Corpus
from data.targets import Targets, random_phrases, random_words
from data.text.cleaning import declutter
from data.text.sentences import split_sentences
from data.text.subjects import statements, subject_of
from data.text.words import phrases, words
from gem.tokenizer import Tokenizer

SAMPLE_TOKENS = 256
TARGET_TOKENS = 128
CLAIM_CONTEXT_TOKENS = 112
SENTENCES_PER_CONTEXT = 5


@dataclass(frozen=True)
class Continuation:
    targets: list[int]
    tokens: list[int]
    given: int  # so many of the tokens are a prompt, and the rest are labels


@dataclass(frozen=True)
class Sample:
    context: list[int]
    continuations: list[Continuation]


def paper_sample(article: Article, tokenizer: Tokenizer, random: Random) -> Sample | None:
    """Section 3.3: the labels are a random target sentence and the sentences after it."""
    sentences = split_sentences(article.text)
    if not sentences:
        return None
    chosen = random.randrange(len(sentences))
    targets = tokenizer.targets(random_words(sentences[chosen], random, words(article.text)), TARGET_TOKENS)
    room = SAMPLE_TOKENS - len(targets)
    # A long context gives way to the target sentence, and the following sentences give way to both.
    context_room = max(2, room - len(tokenizer.present(sentences[chosen])))
    *context, last = tokenizer.context(" ".join(sentences[:chosen]), context_room)
    labels = tokenizer.present(" ".join(sentences[chosen:]))[: room - len(context) - 1]
    # Encoders predict nothing, so the context's last token is the decoder's first.
    return Sample(context, [Continuation(targets, [last, *labels], given=1)])


def _statements(article: Article, shortest: int, longest: int) -> dict[int, str]:
    subject = subject_of(article).phrase
    return {place: rest for place, rest in statements(article).items() if shortest <= len(subject + rest) <= longest}


def _continuation(article: Article, rest: str, targets: Targets, tokenizer: Tokenizer) -> Continuation:
    prompt = tokenizer.present(subject_of(article).phrase)
    return Continuation(tokenizer.targets(targets, TARGET_TOKENS), prompt + tokenizer.encode(rest), len(prompt))


def _varied_targets(article: Article, rest: str, random: Random) -> Targets:
    """Each way in which generation gives target words."""
    return random_words(rest, random, words(article.text)) if random.random() < 0.55 else random_phrases(rest, random)


def _neighbour(corpus: Corpus, article: Article, random: Random) -> Article | None:
    """A wiki-B, for corpora without links too: an article whose title this one mentions."""
    names = [phrase for phrase in phrases(article.text) if phrase[0].isupper() and phrase not in article.title]
    return next(filter(None, map(corpus.get, random.sample(names, min(8, len(names))))), None)


def claim_sample(corpus: Corpus, article: Article, tokenizer: Tokenizer, random: Random) -> Sample | None:
    """Sentences that stand alone as claims, from a context like those of generation. A newline ends each."""
    usable = _statements(article, 45, 200)
    if len(usable) > 1 and random.random() < 0.7:
        usable.pop(0, None)  # generation has the definition in its context
    if not usable or (len(usable) == 1 and random.random() < 0.5):
        return None  # one sentence repays little of its context's cost
    hidden = random.sample(sorted(usable), min(SENTENCES_PER_CONTEXT, len(usable)))
    shown = [sentence for place, sentence in enumerate(article.sentences) if place not in hidden]
    shown = shown[: random.choice((1, 1, 2))]
    if random.random() < 0.4 and (neighbour := _neighbour(corpus, article, random)):
        shown = [*neighbour.sentences[:1], *shown]
    context = tokenizer.context(" ".join(declutter(sentence.text) for sentence in shown), CLAIM_CONTEXT_TOKENS)
    rests = [usable[place] for place in hidden]
    return Sample(
        context, [_continuation(article, f"{r}\n", _varied_targets(article, r, random), tokenizer) for r in rests]
    )


def sentence_samples(article: Article, tokenizer: Tokenizer, random: Random) -> list[Sample]:
    """For measuring accuracy on the target sentence: the paper's random words, and 48 tokens of other sentences."""
    samples = []
    for place, rest in _statements(article, 30, 170).items():
        others = " ".join(declutter(s.text) for other, s in enumerate(article.sentences[:8]) if other != place)
        context = [tokenizer.end_of_text]
        for sentence in split_sentences(others):
            context += tokenizer.encode(sentence) if len(context) == 1 else tokenizer.present(sentence)
            if len(context) >= 16:
                break
        targets = random_words(rest, random, words(article.text))
        samples.append(Sample(context[:48], [_continuation(article, rest, targets, tokenizer)]))
    return samples
