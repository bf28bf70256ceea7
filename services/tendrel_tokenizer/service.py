"""The tokeniser service. It holds no state."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tendrel.language import Language
from tendrel.runtime.arrays import Array
from tendrel.runtime.threads import parallel_map
from tendrel.text.tokens import CONTINUES_COMPOUND, Tokens, token_id
from tendrel_tokenizer.compounds import compounds_of
from tendrel_tokenizer.phrasing import bundled_phrasing, recurrences
from tendrel_tokenizer.splitting import split

_compounds = lru_cache(maxsize=4)(compounds_of)


class TokenizerService:
    def tokenize(self, texts: Sequence[str], terms: Sequence[str] = ()) -> list[Tokens]:
        compounds = _compounds(tuple(terms)) if terms else None
        phrasing = bundled_phrasing()

        def tokenize(text: str) -> Tokens:
            pieces, _ = split(text)
            columns = pieces.arrays()
            if compounds:
                columns["flags"] = pieces.flags | compounds.continuations(pieces.ids) * np.uint8(
                    CONTINUES_COMPOUND
                )
            surprisal = phrasing.surprisal(pieces.ids)
            return Tokens(**columns, surprisal=surprisal, recurrences=recurrences(pieces.ids))

        return parallel_map(tokenize, texts)

    def inflections(self, term: str) -> list[Array]:
        pieces, forms = split(term)
        if not len(pieces):
            return []
        particles, last = list(Language)[pieces.languages[-1]].rules.particles, forms[pieces.ids[-1]]
        endings = particles.inflections(last) + particles.alternants(last) * (len(pieces) > 1)
        return [np.append(pieces.ids[:-1], np.uint32(token_id(ending))) for ending in endings]
