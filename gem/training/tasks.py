"""The two things that GEM learns from: the paper's self-supervised task, and contrast sets."""

from collections.abc import Sequence
from random import Random

from data.articles import Article
from data.passages import as_context
from data.targets import Targets, random_words, words_taken
from data.text.sentences import split_sentences
from data.text.words import words
from gem import cues
from gem.model import ROW_SENTENCES
from gem.samples import CONTEXT_TOKENS, TARGET_TOKENS, Continuation, Sample
from gem.tokenizer import Tokenizer
from gem.training.contrast_sets import ContrastSet

SAMPLE_TOKENS = 256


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


def contrast_sample(sets: Sequence[ContrastSet], tokenizer: Tokenizer, random: Random) -> Sample:
    """All the claims about the same passages, after one reading of them. A true claim's edits follow it."""
    passages, continuations = sets[0].passages, []

    def add(targets: Targets, lines: Sequence[tuple[str, str]], score: float | None = None) -> None:
        tokens = tokenizer.present("".join(f"{cue} {line}\n" for cue, line in lines))
        given = len(tokenizer.present(lines[0][0]))
        continuations.append(Continuation(tokenizer.targets(targets, TARGET_TOKENS), tokens, given, score))

    for written in sets:
        for cue, claim in written.claims:
            edits = random.sample(written.edits, len(written.edits)) if cue == cues.TRUE else []
            add(words_taken(claim, [passage.text for passage in passages], random), [(cue, claim), *edits])
        for rated in written.rated:
            add(Targets(rated.target_words), [(written.rated_cue, " ".join(rated.claim.split()))], rated.score)
    if len(continuations) > ROW_SENTENCES:
        continuations = random.sample(continuations, ROW_SENTENCES)
    return Sample(tokenizer.context(as_context(passages), CONTEXT_TOKENS), continuations)
