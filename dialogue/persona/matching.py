"""How well what a speaker said matches each persona: by meaning, by like words, and by the very words."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from math import log, log1p

import torch
from torch import Tensor
from torch.nn import functional
from wordfreq import zipf_frequency

from data.index.search import stems
from data.text.words import content_words, folded, ngrams
from dialogue.embeddings import Embeddings, clauses
from dialogue.persona.personas import Persona

TOP_MATCHES = 4  # matches of each kind
FEATURES = 12 * TOP_MATCHES + 9
UNRELATED_WORDS = 0.5  # the cosine of two words


def _best(matches: Tensor) -> Tensor:
    """The largest few of each row, padded with zeros."""
    return functional.pad(matches, (0, TOP_MATCHES)).topk(TOP_MATCHES).values


@lru_cache(maxsize=2**16)
def _stems(text: str) -> frozenset[str]:
    return frozenset(stems(text))


@lru_cache(maxsize=2**16)
def _words(text: str) -> frozenset[str]:
    return frozenset(word for word in content_words(text) if "'" not in word)


@lru_cache(maxsize=2**16)
def _word_pairs(text: str) -> frozenset[str]:
    return frozenset(map(" ".join, ngrams(folded(text), 2)))


class _Terms:
    """The personas' terms of one kind, each weighted by how few personas have it."""

    def __init__(self, personas: Sequence[Persona], terms_of: Callable[[str], frozenset[str]]) -> None:
        self._terms_of = terms_of
        own = [sorted(set[str]().union(*map(terms_of, persona.sentences))) for persona in personas]
        spread = Counter(term for found in own for term in found)
        self.indices = {term: index for index, term in enumerate(spread)}
        self.rarity = torch.tensor([log((1 + len(own)) / count) / log(1 + len(own)) for count in spread.values()])
        self._sentences = self._table([sorted(terms_of(text)) for persona in personas for text in persona.sentences])
        self._personas = self._table(own)

    def _table(self, texts: Sequence[Sequence[str]]) -> Tensor:
        """Each text's terms, padded with the index after the last."""
        width = max(1, *map(len, texts))
        return torch.tensor(
            [[*map(self.indices.get, text), *[len(self.indices)] * (width - len(text))] for text in texts]
        )

    def used(self, parts: Iterable[str]) -> Tensor:
        found = torch.zeros(len(self.indices))
        found[[self.indices[term] for part in parts for term in self._terms_of(part) if term in self.indices]] = 1
        return found

    def scores(self, used: Tensor, weights: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The weight matched in each sentence, and its share; the same for each persona, as a sum and a cosine."""
        matched, weights = functional.pad(used * weights, (0, 1)), functional.pad(weights, (0, 1))
        by_sentence, by_persona = matched[self._sentences].sum(1), matched[self._personas]
        share = by_sentence / weights[self._sentences].sum(1).clamp_min(1e-6)
        cosine = by_persona.square().sum(1) / weights[self._personas].norm(dim=1).clamp_min(1e-6)
        return by_sentence, share, by_persona.sum(1) / 3, cosine


class PersonaPool:
    """The personas among which the identifier chooses, ready to be matched with what a speaker said."""

    def __init__(self, personas: Sequence[Persona], embeddings: Embeddings) -> None:
        self.personas, self._embeddings = list(personas), embeddings
        self._prepared: set[str] = set()
        sizes = torch.tensor([len(persona.sentences) for persona in personas])
        self._real = torch.arange(int(sizes.max())) < sizes[:, None]  # [personas, sentences of the longest]
        vectors = embeddings([text for persona in personas for text in persona.sentences])
        self._centre = vectors.mean(0)  # what all talk about oneself has in common
        self._vectors = functional.normalize(vectors - self._centre)
        self._stems, self._words, self._pairs = (_Terms(personas, kind) for kind in (_stems, _words, _word_pairs))
        self._word_vectors = embeddings([*self._words.indices, ""])[:-1]
        in_english = torch.tensor(
            [min(1, max(0.1, (6.5 - zipf_frequency(word, "en")) / 2.5)) for word in self._words.indices]
        )
        self._word_weights = self._words.rarity * in_english

    def prepare(self, texts: Iterable[str]) -> None:
        """Encode in one batch what `features` will need."""
        if new := [text for text in texts if text not in self._prepared]:
            self._embeddings(
                ["", *(piece for text in new for part in clauses(text) for piece in (part, *sorted(_words(part))))]
            )
            self._prepared.update(new)

    def _by_persona(self, by_sentence: Tensor) -> Tensor:
        table = by_sentence.new_zeros(*by_sentence.shape[:-1], *self._real.shape)
        table[..., self._real] = by_sentence
        return table

    def cosines(self, texts: Sequence[str]) -> Tensor:
        """[texts, personas, sentences]"""
        return self._by_persona(functional.normalize(self._embeddings(texts) - self._centre) @ self._vectors.T)

    def _alike(self, parts: Sequence[str]) -> Tensor:
        """For each of the personas' words, how nearly it was said."""
        said = sorted(set[str]().union(*map(_words, parts))) or [""]
        return (
            ((self._embeddings(said) @ self._word_vectors.T).amax(0) - UNRELATED_WORDS) / (1 - UNRELATED_WORDS)
        ).clamp_min(0)

    def features(self, said: Sequence[str]) -> Tensor:
        """[personas, FEATURES]. The first is the best cosine, and the last the match of all the rare stems."""
        parts = [part for text in said for part in clauses(text)] or [""]
        cosines, statements = self.cosines(parts), [part for part in parts if not part.endswith("?")]
        by_part = cosines.amax(2).T
        lead = (by_part - by_part.amax(0) + 0.2).clamp_min(0) * by_part * 5  # how near each is to the part's best
        lists = [cosines.amax(0), by_part, lead, by_part * torch.tensor([part in statements for part in parts])]
        totals = [torch.full([len(by_part)], log1p(len(parts)) / 3)]
        for terms, used, weights in (
            (self._pairs, self._pairs.used(parts), self._pairs.rarity),
            (self._words, self._alike(parts), self._word_weights),
            (self._stems, self._stems.used(statements), self._stems.rarity),
            (self._stems, self._stems.used(parts), self._stems.rarity),
        ):
            by_sentence, share, *whole = terms.scores(used, weights)
            lists += [self._by_persona(by_sentence), self._by_persona(share)]
            totals += whole
        return torch.cat([*map(_best, lists), torch.stack(totals, 1)], 1)
