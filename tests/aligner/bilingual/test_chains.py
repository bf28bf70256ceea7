import numpy as np

from tendrel.contracts.matches import Candidates
from tendrel_aligner.bilingual.chains import sections


def hits(*diagonals):
    """Each diagonal is its first place in the source, that in the target, and its number of hits."""
    source, target = np.hstack([np.add.outer([a, b], 10 * np.arange(count)) for a, b, count in diagonals])
    blank = np.zeros(len(source), np.int32)
    return Candidates(blank, source, source + 10, target, target + 10, blank + 0.7, blank)


def found(candidates):
    chains = (chain for _, chain in sections(candidates, 1, 10))
    return sorted((chain.source_start[0], chain.target_start[0], len(chain)) for chain in chains)


def test_a_story_told_out_of_order_is_a_section_of_its_own():
    stories = [(0, 0, 50), (1000, 9000, 30), (2000, 2000, 50), (3000, 3000, 50)]
    assert found(hits(*stories)) == stories


def test_stray_hits_and_a_second_telling_make_no_section():
    assert found(hits((0, 0, 50), (0, 5000, 30), (4000, 2000, 2))) == [(0, 0, 50)]
