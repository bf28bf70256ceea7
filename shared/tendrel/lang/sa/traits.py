"""What the algorithms need to know of Sanskrit. `tendrel.lang.Traits` explains each value."""

from tendrel.lang import Thresholds

RELATIVE_LENGTH = 2.2
VERBATIM_TOKENS = 17  # more than half a śloka
TERM_TOKENS = 8
HAS_LAYERS = False
COLUMN_HEADING: str | None = None
FAMILY: str | None = "indic"
# A syllable's skeleton has half the bits of a Chinese character, and a word has three or four syllables.
THRESHOLDS = Thresholds(
    matches=11,
    edge_costs=0.65,
    strong_bits=76,
    repeat_bits=120,
    sentence_bits=44,
    corridor_bits=42,
    nearby_matches=12,
    longest_formula=160,
    shortest_formula=14,
    stock_count=13,
    stock_share=0.35,
    sure_anchor=14,
    phrase=8,
    term=10,
    hit_matches=range(7, 14),
    shown=20,
)
