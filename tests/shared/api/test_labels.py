"""A label that is meant for another text never opens the one that the library has."""

import pytest
from starlette.testclient import TestClient

from tendrel.errors import BadInputError, IncompleteWarning
from tendrel.requests import Description
from tendrel_gateway.app import create_app
from tests.texts import EXAMPLES, literal_book

SUTRA = EXAMPLES["lamp-sutra"]


def test_a_refused_or_unread_redaction_leaves_the_label_as_it_is(library, tmp_path):
    library.ingest(literal_book("sutra", SUTRA, access="staff"))
    (redacted := tmp_path / "sutra.txt").write_text(SUTRA[:40], encoding="utf-8")
    with (
        pytest.warns(IncompleteWarning, match="sutra stays staff"),
        pytest.raises(BadInputError, match="old text"),
    ):
        library.ingest(redacted, access="students")

    (folder := tmp_path / "sent").mkdir()
    redacted.rename(folder / "sutra.doc")
    (folder / "list.csv").write_text("id,access\nsutra,public\n")
    with pytest.warns(IncompleteWarning) as told:
        library.ingest(folder)
    assert any("sutra stays staff" in str(it.message) for it in told)
    assert library.work("sutra").access == "staff"
    library.ingest(folder / "list.csv")
    assert library.work("sutra").access == "public"


def test_a_removed_work_returns_with_its_label_unless_it_was_purged(library):
    library.submit(literal_book("sutra", SUTRA, access="staff"))
    library.remove("sutra")
    with pytest.warns(IncompleteWarning, match="had the label staff"):
        library.submit(literal_book("sutra", SUTRA))
    assert [it.access for it in library.works(pending=True)] == ["staff"]
    library.remove("sutra", purge=True)
    library.submit(literal_book("sutra", SUTRA))
    assert [it.access for it in library.works(pending=True)] == ["public"]


def test_a_revert_takes_back_the_details_of_the_wrong_file(library):
    for text, title in ((SUTRA, "正題"), (SUTRA[:40], "他書")):
        library.ingest(literal_book("sutra", text, file_details=Description(title=title)))
    library.finish([library.revert("sutra")])
    assert library.work("sutra").title == "正題"


def test_two_books_of_a_batch_that_are_one_work_are_both_refused(library):
    books = [{"id": work, "text": SUTRA[:size]} for work, size in (("T8", 40), ("T0008", 50))]
    answer = TestClient(create_app(library), base_url="http://localhost").post(
        "/v2/batches", json={"books": books}
    )
    assert [it["problem"]["status"] for it in answer.json()["items"]] == [422, 422]
