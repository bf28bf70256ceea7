"""What the index and the aligner hand on. Positions count tokens, and spans are half-open."""

from dataclasses import dataclass

from tendrel.runtime.arrays import Array, Columns


@dataclass(frozen=True, eq=False)
class SpanPairs(Columns):
    """Spans of one source text, each with a span of the revision `target`."""

    target: Array
    source_start: Array
    source_end: Array
    target_start: Array
    target_end: Array


@dataclass(frozen=True, eq=False)
class Candidates(SpanPairs):
    """Places where the index expects a parallel."""

    score: Array
    """The aligner tries the highest first."""
    frequent: Array
    """bool: nothing but stock wording points here."""


@dataclass(frozen=True, eq=False)
class SpanMatches(SpanPairs):
    similarity: Array
    """float32: one less the Levenshtein distance in tokens, as a share of the longer span."""
    length: Array
    """The words in the shorter span."""


@dataclass(frozen=True, eq=False)
class Places(Columns):
    """Where runs of tokens stand."""

    revision: Array
    start: Array
    end: Array
    """A run that passes over an inline note is longer than what was sought."""


@dataclass(frozen=True, eq=False)
class Repeats(Columns):
    """Spans of one text, each with how often the library has its exact wording."""

    start: Array
    end: Array
    count: Array


@dataclass(frozen=True, eq=False)
class Passages(Columns):
    """Spans of one text in one language, with their pooled vectors."""

    start: Array
    end: Array
    digest: Array
    """uint64: equal for passages of equal wording."""
    vectors: Array
    """float16[n, dimensions], of length 1."""


@dataclass(frozen=True)
class IndexFault:
    """A file of the index that is missing, cut short or changed."""

    file: str
    """Its path in the library's folder."""
    problem: str
    """A predicate, such as "is missing"."""
    revisions: list[int]
    """Those that it held, as far as they are known."""


@dataclass(frozen=True)
class Neighbourhood:
    """Which of a passage's nearest neighbours become candidates."""

    limit: int
    """Distinct wordings, of the works that are asked for."""
    min_score: float
    max_occurrences: int
    """Wording that occurs more often than this is passed over. Another work's repeats count only in part."""
    needs_support: bool
    """Keep only hits that are very close, or that line up with others."""
    exhaustive: bool = False
    """Compare with every passage, in place of the graph."""
    shares_limit: bool = False
    """One work's wordings take only a share of the `limit` from other works."""
