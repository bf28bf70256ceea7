"""What the algorithms need to know of Chinese. `tendrel.lang.Traits` explains each value."""

from tendrel.lang import Thresholds

RELATIVE_LENGTH = 1.0
VERBATIM_TOKENS = 14  # two lines of seven-character verse
TERM_TOKENS = 3
HAS_LAYERS = False
COLUMN_HEADING: str | None = "[中漢汉華华][文語语譯译字]|[詞词術术][語语條条彙汇]?"
FAMILY: str | None = None
THRESHOLDS = Thresholds()
