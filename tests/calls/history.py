import tendrel
from tests.cited import citing_books

ARGUMENTS = {
    "_trace": [(tendrel.Tracing(text="有人持燈，暫入其中"),)],
    "cited": [("late-notes",)],
    "quoted": [("lamp-sutra",)],
    "most_quoted": [(), (tendrel.Scope(exclude=["lamp-sutra"]),)],
}


def prepare(library):
    library.ingest([citing_books()[-1].model_copy(update={"id": "late-notes"})])
