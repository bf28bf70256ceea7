import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tendrel.errors import IndexBehindError
from tendrel.language import letters_only
from tendrel_index.repeats import find_places
from tendrel_index.seed_index import SeedIndexService
from tendrel_index.seeds import LEVEL_TOKENS, key_ranges, seed_end, seed_keys, sort_by_key
from tendrel_index.segments import Segment
from tests.texts import prose

TEXT = st.text("山川", min_size=1, max_size=60)


@pytest.fixture
def index(tmp_path):
    return SeedIndexService(tmp_path)


def occurrences(term, texts):
    return [(n, p) for n, text in enumerate(texts) for p in range(len(text)) if text.startswith(term, p)]


def test_stored_ids_and_keys_never_change(tokenize):
    """Libraries on disk hold these. A change needs a new format version, and a migration."""
    tokens = tokenize("譬如深谷，千歲無光 སྒྲོན་མེ")
    assert tokens.ids[-4:].tolist() == [26080, 20809, 2171219309, 3826836744]
    assert seed_keys(tokens.ids, tokens.surprisal)[0][:3].tolist() == [
        2976179584804328574,
        5263358500870179609,
        6373607853575716566,
    ]


@given(TEXT, st.integers(0, 1))
def test_keys_agree_up_to_a_level_where_the_wording_does(tokenize, text, level):
    tokens = tokenize(text * 2)
    keys, positions = seed_keys(tokens.ids, tokens.surprisal)
    runs = [(text * 2)[p : max(seed_end(tokens.surprisal, p), p + LEVEL_TOKENS[level])] for p in positions]
    for run, first, last in zip(runs, *key_ranges(keys, keys, level), strict=True):
        assert {row for row, other in enumerate(runs) if other == run} <= set(range(first, last))
        assert level or set(runs[first:last]) == {run}


@given(st.integers(0, 300), st.integers(0, 100), st.integers(1, 400))
def test_key_ranges_are_those_of_a_binary_search(count, asked, kinds):
    rng = np.random.default_rng(kinds)
    keys, wanted = (np.sort(rng.integers(kinds, size=n, dtype=np.uint64)) << 30 for n in (count, asked))
    first, last = key_ranges(keys, wanted, 0)
    seeds, sought = keys >> np.uint64(32), wanted >> np.uint64(32)
    assert first.tolist() == np.searchsorted(seeds, sought).tolist()
    assert last.tolist() == np.searchsorted(seeds, sought, "right").tolist()


@given(st.lists(TEXT, min_size=1, max_size=3), st.text("山川", min_size=1, max_size=6))
def test_a_scan_finds_every_occurrence_and_none_across_texts(tokenize, texts, term):
    segment = Segment.merge([Segment.of(number, tokenize(text)) for number, text in enumerate(texts)])
    places = find_places(tokenize(term).ids, None, segment)
    expected = occurrences(term, texts)
    assert list(zip(places.revision.tolist(), places.start.tolist(), strict=True)) == expected


@given(st.lists(TEXT, min_size=1, max_size=3), st.integers(0, 59), st.integers(1, 200), st.integers(0, 128))
def test_seeds_and_scans_find_the_same_places_across_blocks(tokenize, pieces, start, size, lead):
    texts = [pieces[0], prose(lead, "lead") + "".join(pieces) * 2 + prose(5000, "rest"), pieces[-1]]
    texts = list(map(letters_only, texts))
    segment = Segment.merge([Segment.of(number, tokenize(text)) for number, text in enumerate(texts)])
    for term in (texts[1][lead + start :][:size], "谷" + pieces[0], pieces[-1] + "谷", pieces[0]):
        sought = tokenize(term)
        expected = occurrences(term, texts)
        for surprisal in (sought.surprisal, None):
            places = find_places(sought.ids, surprisal, segment)
            assert list(zip(places.revision.tolist(), places.start.tolist(), strict=True)) == expected


@given(st.integers(0, 5000), st.integers(0, 2**64 - 1))
def test_keys_are_sorted_stably(count, mask):
    keys = np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64) & np.uint64(mask)
    order, positions = np.argsort(keys, kind="stable"), np.arange(count, dtype=np.int32)
    expected = keys[order]
    sort_by_key(keys, positions)
    assert (keys.tolist(), positions.tolist()) == (expected.tolist(), order.tolist())


@given(TEXT, TEXT, TEXT)
def test_a_segment_without_a_text_is_as_if_it_never_had_it(tokenize, first, second, third):
    parts = [Segment.of(number, tokenize(text)) for number, text in enumerate((first, second, third))]
    rest, expected = Segment.merge(parts).without([1]), Segment.merge(parts[::2])
    for name, array in vars(expected).items():
        np.testing.assert_array_equal(getattr(rest, name), array)


@given(st.integers(0, 99), st.lists(st.integers(12, 30), min_size=1, max_size=5))
def test_runs_of_shared_wording_along_a_diagonal_make_one_chain(tokenize, tmp_path_factory, seed, lengths):
    index = SeedIndexService(tmp_path_factory.mktemp("seeds"))
    runs = [letters_only(prose(length, f"{seed} {n}")) for n, length in enumerate(lengths)]
    source, target = "甲".join(runs), "丙" + "乙乙".join(runs)
    index.add({7: tokenize(target)})
    chains = index.candidates(tokenize(source), 8, [7])
    spans = chains.target, chains.source_start, chains.source_end, chains.target_start, chains.target_end
    assert np.stack(spans, 1).tolist() == [[7, 0, len(source), 1, len(target)]]


def test_segments_stay_few_and_answer_as_one(index, tokenize, tmp_path):
    passage = prose(30, "passage")
    for revision in range(1, 33):
        index.add({revision: tokenize(prose(100, revision) + passage)})
    index.add({5: tokenize(prose(100, 5) + passage)})
    index.remove([3, 30])

    assert len(list((tmp_path / "parts").iterdir())) <= 6
    among = [revision for revision in range(2, 33) if revision not in (3, 30)]
    assert sorted(index.places(tokenize(passage).ids, among, None).revision) == among
    with pytest.raises(IndexBehindError):
        index.places(tokenize(passage).ids, [3], None)
