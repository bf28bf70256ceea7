"""What the algorithms need to know of Tibetan. `tendrel.lang.Traits` explains each value."""

from tendrel.lang import Thresholds

RELATIVE_LENGTH = 1.5
VERBATIM_TOKENS = 24  # most of a verse of four seven-syllable lines
TERM_TOKENS = 2
HAS_LAYERS = True
COLUMN_HEADING: str | None = None
FAMILY: str | None = None
THRESHOLDS = Thresholds()
