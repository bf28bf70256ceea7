import pytest

from tendrel.errors import BadInputError
from tendrel.requests import Details
from tendrel.store.access import clearance_of
from tests.texts import EXAMPLES, literal_book

SUTRA, COMMENTARY = (literal_book(name, EXAMPLES[f"lamp-{name}"]) for name in ("sutra", "commentary"))


def follower(library):
    """A function that returns what has changed since it was last called, reading one entry at a time."""
    cursor = None

    def news():
        nonlocal cursor
        found, more = set(), True
        while more:
            feed = library.changes(cursor, limit=1)
            found |= {(change.work, change.kind) for change in feed.items}
            cursor, more = feed.next_cursor, feed.more
        return found

    return news


def test_old_works_are_announced_when_they_gain_or_lose_parallels(wired):
    wired.ingest([SUTRA, literal_book("verses", EXAMPLES["ferry-verses"])])
    news = follower(wired)
    assert news() == {("sutra", "updated"), ("verses", "updated")}
    wired.ingest([SUTRA])
    assert news() == set()
    wired.ingest([COMMENTARY])
    assert news() == {("commentary", "updated"), ("sutra", "parallels")}
    wired.describe("verses", Details(title="གྲུ"))
    assert news() == {("verses", "updated")}
    wired.ingest([literal_book("sutra", "山川草木")])
    assert news() == {("sutra", "updated"), ("commentary", "parallels")}
    wired.ingest([SUTRA])
    news()
    wired.remove("commentary")
    assert news() == {("commentary", "removed"), ("sutra", "parallels")}


def test_a_hidden_work_leaves_no_trace_in_the_feed(wired):
    wired.ingest([SUTRA])
    news = follower(public := wired.seen_with(clearance_of([])))
    news()
    wired.ingest([COMMENTARY.model_copy(update={"access": "secret"})])
    assert news() == set()
    wired.describe("commentary", Details(access="public"))
    assert news() == {("commentary", "updated"), ("sutra", "parallels")}
    wired.describe("commentary", Details(access="secret"))
    assert news() == {("commentary", "removed"), ("sutra", "parallels")}
    assert {work for work, _ in follower(public)()} == {"sutra"}


def test_a_cursor_of_another_list_is_refused(wired):
    wired.submit(SUTRA), wired.submit(COMMENTARY)
    with pytest.raises(BadInputError, match="cursor"):
        wired.changes(wired.jobs(limit=1).next_cursor)
