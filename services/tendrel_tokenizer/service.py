"""The tokeniser service. It holds no state."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tendrel.lang import Thresholds
from tendrel.language import Language
from tendrel.runtime.arrays import Array
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import CONTINUES_COMPOUND, Tokens, token_id
from tendrel_tokenizer.compounds import compounds_of
from tendrel_tokenizer.phrasing import bundled_phrasing, recurrences
from tendrel_tokenizer.splitting import split

_compounds = lru_cache(maxsize=4)(compounds_of)


class TokenizerService:
    def tokenize(
        self, texts: Sequence[str], terms: Sequence[str] = (), language: Language | None = None
    ) -> list[Tokens]:
        compounds = _compounds(tuple(terms)) if terms else None

        def tokenize(text: str) -> Tokens:
            pieces, _ = split(text, language)
            columns = pieces.arrays()
            if compounds:
                columns["flags"] = pieces.flags | compounds.continuations(pieces.ids) * np.uint8(
                    CONTINUES_COMPOUND
                )
            surprisal, counts = _expectations(pieces.ids, pieces.languages, language)
            return Tokens(**columns, surprisal=surprisal, recurrences=counts)

        return parallel_map(tokenize, texts)

    def inflections(self, term: str) -> list[Array]:
        pieces, forms = split(term)
        if not len(pieces):
            return []
        particles, last = list(Language)[pieces.languages[-1]].rules.particles, forms[pieces.ids[-1]]
        endings = particles.inflections(last) + particles.alternants(last) * (len(pieces) > 1)
        return [np.append(pieces.ids[:-1], np.uint32(token_id(ending))) for ending in endings]


def _expectations(ids: Array, languages: Array, declared: Language | None) -> tuple[Array, Array]:
    """The surprisal and the recurrences of each token, by the model and the rules of its own language."""

    def of(family: str | None, thresholds: Thresholds) -> tuple[Array, Array]:
        return bundled_phrasing(family).surprisal(ids), recurrences(ids, thresholds.phrase)

    if not declared:
        return of(None, Thresholds())
    surprisal, counts = of(declared.rules.traits.FAMILY, declared.rules.traits.THRESHOLDS)
    if (foreign := languages != declared.number).any():
        surprisal[foreign], counts[foreign] = (it[foreign] for it in of(None, Thresholds()))
    return surprisal, counts
