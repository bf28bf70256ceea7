"""What the use cases ask of the services.

Every call is batched, takes and returns arrays or plain values, and can be repeated without harm, so any
of them can cross a network. A `revision` is the store's id of one immutable text, and is never reused.
Where it is None, the text is a query that is not stored.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

from tendrel.contracts.bilingual import (
    Beads,
    CounterpartScores,
    Regions,
    TranslationHits,
    TranslationQuery,
    TranslationSpans,
    Windowing,
)
from tendrel.contracts.matches import (
    Candidates,
    IndexFault,
    Neighbourhood,
    Passages,
    Places,
    Repeats,
    SpanMatches,
    SpanPairs,
)
from tendrel.contracts.vectors import Pooling, Synonyms
from tendrel.language import Language
from tendrel.options import Layer, Profile
from tendrel.runtime.arrays import Array
from tendrel.text.layer_spans import Tagging
from tendrel.text.tokens import Tokens


class Tokenizer(Protocol):
    def tokenize(
        self, texts: Sequence[str], terms: Sequence[str] = (), language: Language | None = None
    ) -> list[Tokens]:
        """Each text's tokens, with the `terms` marked as compounds. `language` is the declared one."""

    def inflections(self, term: str) -> list[Array]:
        """The token ids of the term with each particle that can be attached to it, or stand for its own."""


class Embedder(Protocol):
    def models(self) -> dict[str, str]:
        """The names of the models that it is set up with. From now on the library keeps a copy of them."""

    def synonyms(self, models: Mapping[str, str]) -> Synonyms: ...

    def passages(
        self, texts: Sequence[Tokens], language: Language, model: str, profile: Profile
    ) -> list[Passages]:
        """The spans of each text, in one language, that the profile indexes."""

    def windows(self, texts: Sequence[Tokens], size: int, pooling: Pooling) -> list[Array]:
        """For each text, a unit vector for every run of `size` words."""

    def spans(self, tokens: Tokens, starts: Array, ends: Array, language: Language, encoder: str) -> Passages:
        """The vectors of the spans that are in the language, and have a token that the encoder knows."""

    def project(
        self, sought: TranslationQuery, among: Sequence[int], windowing: Windowing
    ) -> TranslationHits:
        """Translations by the method of Felbur et al. 2022."""


class SeedIndex(Protocol):
    """Each query raises `IndexBehindError` if the index lacks a revision that it is to look `among`.

    So it does if a part with such a revision is damaged. A write that needs a damaged part drops it.
    """

    def add(self, texts: Mapping[int, Tokens]) -> None: ...

    def remove(self, revisions: Sequence[int]) -> None: ...

    def clear(self) -> None: ...

    def require(self, among: Sequence[int]) -> None: ...

    def held(self) -> list[int]:
        """The revisions that the manifest lists. A damaged or missing manifest lists none."""

    def verify(self, discard: bool) -> list[IndexFault]:
        """Read every file again. With `discard`, drop what is damaged, so that `add` takes it again."""

    def candidates(
        self, tokens: Tokens, revision: int | None, among: Sequence[int], peers: Sequence[int] = ()
    ) -> Candidates:
        """Chains of shared seeds. If the text itself is `among` the revisions, its repeats too.

        The `peers` count towards what is frequent, but are not compared. A missing or damaged one is ignored.
        """

    def places(self, ids: Array, among: Sequence[int], surprisal: Array | None) -> Places:
        """Every occurrence of these token ids, also across inline notes. `text.spelling` confirms them.

        Their `surprisal` may spare it a scan.
        """

    def formulas(self, tokens: Tokens, among: Sequence[int], min_count: int) -> Repeats:
        """The text's phrases that occur `min_count` times or more, each at its first place."""

    def stock(self, tokens: Tokens, among: Sequence[int], peers: Sequence[int], min_count: int) -> Array:
        """bool: the tokens in wording that the text and these others have `min_count` times or more."""


class VectorIndex(Protocol):
    """Damage is met as in `SeedIndex`.

    A collection has only the revisions in its language, so a query passes over a revision that was never
    added. If a collection's whole folder is lost, only `held` shows it.
    """

    def add(self, collection: str, texts: Mapping[int, Passages]) -> None: ...

    def remove(self, revisions: Sequence[int]) -> None: ...

    def clear(self, collection: str | None) -> None:
        """Delete one collection, or all."""

    def held(self, collection: str) -> list[int]:
        """The revisions that were added, even without passages. Release 0.1.0 did not list those."""

    def verify(self, discard: bool) -> list[IndexFault]:
        """As in `SeedIndex`, for every collection."""

    def neighbours(
        self,
        collection: str,
        passages: Passages,
        revision: int | None,
        among: Sequence[int],
        rule: Neighbourhood,
    ) -> Candidates:
        """The passages nearest to each of these. In the text itself, only earlier ones."""


class Aligner(Protocol):
    """Aligns texts of one language.

    For a query, `similarity` is the share of the whole query that matches.
    """

    def literal(self, source: Tokens, revision: int | None, chains: Candidates) -> SpanMatches: ...

    def reworded(
        self, source: Tokens, revision: int | None, hits: Candidates, literal: SpanPairs, synonyms: Synonyms
    ) -> SpanMatches:
        """The reworded parallels that the hits point to, apart from the source's `literal` parallels.

        A hit is a neighbour, or a chain of seeds.
        """

    def paper(self, source: Tokens, revision: int, hits: Candidates) -> SpanMatches: ...

    def score(
        self, firsts: Sequence[Tokens], seconds: Sequence[Tokens], synonyms: Synonyms
    ) -> dict[str, Array]:
        """For pairs of phrases, each of the scores by which the passes would judge them."""


class CrossAligner(Protocol):
    def search(
        self, sought: TranslationQuery, regions: Regions, encoder: str, searched: int = 0
    ) -> TranslationHits:
        """The best translations inside the regions, which were chosen from `searched` tokens if not 0."""

    def counterparts(self, revision: int, passages: int, hits: Candidates) -> CounterpartScores:
        """Score each revision by how well the hits of evenly spaced `passages` follow its order."""

    def align(self, first: int, second: int, encoder: str, fixed: Beads | None = None) -> Beads:
        """Align two revisions of different languages, which come in the order of `Language`.

        The `fixed` beads are a person's, and are kept as they are.
        """

    def renderings(self, places: Regions, target: int, pairs: Beads, encoder: str) -> TranslationSpans:
        """For each place of a term in one revision, the `target`'s span that renders it, or an empty one.

        `pairs` are the two revisions' aligned sentences, with the term's as their first side.
        """


class Tagger(Protocol):
    def tag(
        self, texts: Sequence[str], offsets: Sequence[int], layers: Sequence[Layer], may_leave: bool
    ) -> Tagging:
        """Mark pieces of books, which begin at these offsets.

        They are sent to an external LLM only if they `may_leave` the machine.
        """


class TokenSource(Protocol):
    def tokens(self, revision: int) -> Tokens:
        """A stored revision's tokens. Raises `NotFoundError` once it has been removed."""


class Services(Protocol):
    """One wiring of the services. Each may be started on first use."""

    def check(self) -> dict[str, bool]:
        """Whether each service that runs elsewhere answers."""

    @property
    def tokenizer(self) -> Tokenizer: ...

    @property
    def embedder(self) -> Embedder: ...

    @property
    def seeds(self) -> SeedIndex: ...

    @property
    def vectors(self) -> VectorIndex: ...

    @property
    def aligner(self) -> Aligner: ...

    @property
    def cross_aligner(self) -> CrossAligner: ...

    @property
    def tagger(self) -> Tagger: ...
