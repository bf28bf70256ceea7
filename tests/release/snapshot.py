"""Keep this version's interfaces, and a small library that it wrote: `make snapshot`, once a release."""

import json
import sys
import tarfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pydantic_core import to_jsonable_python
from safetensors.numpy import load_file, save_file

from tendrel.encoder import NONE, Encoder
from tendrel.language import FIRST_PAIR
from tendrel.library import Library
from tendrel.requests import Book, Edit, KeyRequest, Mark, PairFix, Query
from tendrel.settings import Settings
from tendrel_cli.wiring import open_context
from tendrel_embedder.model import BUNDLED
from tendrel_tokenizer.service import TokenizerService
from tests.books import FIRST, HEADING, TREATISE, place
from tests.release.interfaces import documents
from tests.texts import EXAMPLES, literal_book
from tests.translated import SANSKRIT

RELEASES = Path(__file__).parent / "releases"
WORKS = ("lamp-sutra", "lamp-commentary", "lamp-retranslation", "lamp-translation", "ferry-verses")
TERMS = ["深谷", "持燈"]
JUDGED = {"stock", "direction", "direction_reason"}
"""These fields of a parallel are not stored, and a later release may judge them better."""
PHRASE = "有人持燈暫入其中"


def stored(library):
    """Everything that a library holds, as a reader gets it."""
    works = library.works()
    return to_jsonable_python(
        {
            "method": library.method(),
            "works": works,
            "texts": [library.text(it.id) for it in works],
            "parallels": [
                [one.model_dump(exclude=JUDGED) for one in library.all_parallels(it.id)] for it in works
            ],
            "layers": [it.model_dump(exclude={"sources"}) for it in library.layers("treatise")],
            "corrections": library.corrections("treatise"),
            "sentences": list(library.sentences("lamp-sutra", "lamp-translation")),
            "fixes": library.fixes("lamp-sutra", "lamp-translation"),
            "jobs": library.jobs().items,
            "keys": library.keys(),
            "places": [it.target for it in library.search(Query(text=PHRASE, exact=True))],
        }
    )


def treatise():
    marks = [Mark(offset=0, ref="1a.1"), Mark(offset=60, ref="1a.2")]
    details = {"title": "གྲུ་པའི་འགྲེལ།", "category": "treatise", "date": "1400", "metadata": {"shelf": [1, 2]}}
    layers = {"quotation": [place(FIRST)]}
    return Book(id="treatise", text=TREATISE, marks=marks, layers=layers, access="restricted", **details)


def fill(library):
    """Return what a client would have kept."""
    library.choose_method(terms=TERMS)
    draft = Book(id="treatise", text=TREATISE[20:])
    [drafted] = library.finish([library.submit(draft, "receipt")])
    library.ingest([Book(id="removed", text=EXAMPLES["lamp-sutra"])])
    library.remove("removed")
    library.ingest(Book(id=work, text=EXAMPLES[work]) for work in WORKS)
    [revised] = library.ingest([treatise()])
    start, end = place(HEADING)
    library.correct("treatise", Edit(revision=2, action="add", layer="yigchung", start=start, end=end))
    library.finish([library.align("lamp-sutra", "lamp-translation")])
    fix = PairFix(spans=[{"work": "lamp-sutra", "start": 0, "end": 5}])
    library.finish([library.fix_pair("lamp-sutra", "lamp-translation", fix)])
    library.ingest([literal_book("hymn", SANSKRIT, language="sa")])
    library.name_root_texts("lamp-commentary", ["lamp-sutra"])
    key = library.create_key(KeyRequest(name="reader", labels=["restricted"]))
    waiting = library.submit(Book(id="waiting", text=EXAMPLES["ferry-commentary"]))
    return {
        "secret": key.secret,
        "cursor": library.changes().next_cursor,
        "books": [it.model_dump(mode="json", exclude_unset=True) for it in (draft, treatise())],
        "jobs": [drafted.id, revised.id, waiting.id],
    }


def small_models(folder):
    """The bundled ones, less the words that these texts lack. A library keeps a copy of its models."""
    [tokens] = TokenizerService().tokenize(["\n".join([*map(EXAMPLES.get, WORKS), TREATISE])])
    paths = {name: folder / f"{name}.safetensors" for name in ("encoder", "vectors_zh", "vectors_bo")}
    for language in FIRST_PAIR:
        tensors = load_file(BUNDLED / f"vectors-{language}.safetensors")
        used = np.isin(tensors["ids"], tokens.ids)
        kept = {name: tensor[used] for name, tensor in tensors.items()}
        save_file(kept, paths[f"vectors_{language}"], {"language": language.value})
    whole = Encoder.load(BUNDLED / "encoder.safetensors")
    used = np.setdiff1d(whole.vocabulary.rows(tokens.ids, tokens.flags), NONE)
    moved = np.full(len(whole.vectors), NONE, np.int32)
    moved[used] = range(len(used))
    rows = {
        name: getattr(whole, name)[[*used, NONE]]
        for name in ("vectors", "translations", "odds", "pauses", "endings")
    }
    small = replace(whole, **rows | {"translations": moved[rows["translations"]]}, terms=whole.terms[:1])
    vocabulary = replace(whole.vocabulary, keys=whole.vocabulary.keys[used])
    replace(small, vocabulary=vocabulary, commonplaces=whole.commonplaces[:, :64]).save(paths["encoder"])
    return paths


def write(release):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Library(open_context(Settings(data=folder / "library", **small_models(folder)))) as library:
            kept = fill(library)
            library.back_up(folder / "backup")
            written = documents(library) | {"stored": stored(library), "kept": kept}
        release.mkdir(parents=True)
        for name, document in written.items():
            text = json.dumps(
                document, ensure_ascii=False, indent=None if name in ("commands", "python", "columns") else 1
            )
            (release / f"{name}.json").write_text(f"{text}\n".replace("], [", "],\n["), encoding="utf-8")
        with tarfile.open(release / "library.tar.xz", "w:xz") as archive:
            for name in ("library", "backup"):
                archive.add(
                    folder / name,
                    name,
                    filter=lambda it: it.replace(uid=0, gid=0, uname="", gname="", deep=False),
                )


if __name__ == "__main__":
    if (release := RELEASES / version("tendrel")).exists():
        sys.exit(f"{release} exists, and a release's snapshot never changes. Raise the version first.")
    write(release)
