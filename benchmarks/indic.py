"""Sanskrit and Pāli against their targets: `python -m benchmarks.indic [PART]`."""

import csv
import random
import re
import tarfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks import reference
from benchmarks.measuring import report, rows, run_parts, scratch, timed, write_sample
from benchmarks.planted import Plant, is_found
from tendrel.language import Language
from tendrel.library import Library
from tendrel.records import Parallel
from tendrel.requests import Book, ParallelFilter
from tendrel.store.files import Files
from tendrel_cli.wiring import open_library
from tendrel_tokenizer.splitting import split

DATA = reference.DATA / "indic"
FOLDER = reference.ROOT / "build" / "indic"
LANGUAGES = (Language.SANSKRIT, Language.PALI)
COVERED = 0.7
SYLLABLES, MISREAD, PASSAGES = 32, 0.03, 400
PLANTED = {
    Language.SANSKRIT: (["T04canprasu", "T07vakobhau", "K10vimkn_u", "T09ajm_u"], "T06sthtvbhu"),
    Language.PALI: (["atk-s0501a", "atk-s0504a", "dhp", "dn16"], "atk-s0507a"),
}
"""The works that passages are taken from, and the one in which they are planted."""
SAMPLE = 50
TAISHO_EVERY = 3


@cache
def catalogue() -> dict[str, dict[str, str]]:
    with (DATA / "corpus/catalog.tsv").open(encoding="utf-8") as file:
        return {row["id"]: row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}


def folder_of(language: str) -> Path:
    if not (folder := FOLDER / language).exists():
        archive = next(row["archive"] for row in catalogue().values() if row["language"] == language)
        with tarfile.open(DATA / "corpus" / archive) as members:
            members.extractall(folder.with_suffix(".part"), filter="data")
        folder.with_suffix(".part").rename(folder)
    return folder


def book(work: str) -> Book:
    language = catalogue()[work]["language"]
    text = (folder_of(language) / f"{work}.txt").read_text(encoding="utf-8")
    return Book(id=work, text=text, language=language, passes=["literal"])


def covers(start: int, end: int, low: int, high: int) -> bool:
    return min(end, high) - max(start, low) >= COVERED * (high - low)


def found_rows(library: Library, gold: list[dict[str, str]]) -> int:
    """How many rows of one pair of works have a parallel that covers both of their spans."""
    parallels = list(library.all_parallels(gold[0]["work_a"], ParallelFilter(include=[gold[0]["work_b"]])))
    spans = [(it.source.start, it.source.end, it.target.start, it.target.end) for it in parallels]
    wanted = ([int(row[name]) for name in ("start_a", "end_a", "start_b", "end_b")] for row in gold)
    return sum(any(covers(*it[:2], *row[:2]) and covers(*it[2:], *row[2:]) for it in spans) for row in wanted)


def quoted_verses() -> list[list[dict[str, str]]]:
    pairs = defaultdict(list)
    with (DATA / "gold/quoted-verses.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            pairs[row["work_a"]].append(row)
    return list(pairs.values())


def report_quoted(library: Library, gold: list[dict[str, str]], where: str) -> None:
    found, work, other = found_rows(library, gold), gold[0]["work_a"], gold[0]["work_b"]
    total = library.parallels(work, ParallelFilter(include=[other])).total
    name = f"{work} in {other}, {where} ({found} of {len(gold)}; {total:,} parallels)"
    report(name, 100 * found / len(gold), "%", least=96)


def quoted() -> None:
    """Half-verses that a commentary quotes."""
    for gold in quoted_verses():
        with scratch() as folder, open_library(folder) as library:
            library.ingest(book(gold[0][name]) for name in ("work_a", "work_b"))
            report_quoted(library, gold, "alone")


def divided_anew(passage: str, letters: str, rng: random.Random) -> str:
    """Without its own spaces, with some letters misread, and with a space after one letter in eight."""
    signs = list(passage.replace(" ", ""))
    places = [place for place, sign in enumerate(signs) if sign.isalpha()]
    for place in rng.sample(places, int(MISREAD * len(places) + rng.random())):
        right = signs[place]
        while signs[place] == right:
            signs[place] = rng.choice(letters)
    return "".join(sign + " " * (rng.random() < 1 / 8) for sign in signs)


def planted() -> None:
    """Passages of 32 syllables, with other word division and 3% of their letters corrupted."""
    for language, (donors, host) in PLANTED.items():
        rng, books, text = random.Random(0), {work: book(work) for work in donors}, book(host).text
        starts = {work: split(it.text, language)[0].starts for work, it in books.items()}
        letters = "".join(filter(str.isalpha, text[:20_000].lower()))
        cuts = sorted(rng.sample([it.end() for it in re.finditer(" ", text)], PASSAGES))
        grown, plants = "", []
        for previous, cut in zip([0, *cuts], cuts, strict=False):
            donor = rng.choice(donors)
            first = rng.randrange(len(starts[donor]) - SYLLABLES)
            taken = range(starts[donor][first], starts[donor][first + SYLLABLES])
            words = re.sub(r"\S*\d\S*", "", books[donor].text[taken.start : taken.stop])  # without references
            passage = divided_anew(words, letters, rng)
            grown += text[previous:cut]
            plants.append(Plant(donor, taken, range(len(grown), len(grown) + len(passage))))
            grown += passage + " "
        with scratch() as folder, open_library(folder) as library:
            library.ingest(
                [*books.values(), book(host).model_copy(update={"text": grown + text[cuts[-1] :]})]
            )
            found = sum(is_found(library, host, plant) for plant in plants)
        name = f"Planted passages found, {language.english_name} ({found} of {PASSAGES})"
        report(name, 100 * found / PASSAGES, "%", least=97)


def verses(text: str) -> list[tuple[int, int]]:
    """The Dhammapada's verses: the lines up to a full stop, without the unpunctuated headings."""
    return [it.span() for it in re.finditer(r"(?:^.*[,;?][”’]*\n)+.*\.[”’]*$", text, re.MULTILINE)]


def across() -> None:
    """Verses of the Dhammapada that have a parallel in the Udānavarga, or in the Patna Dharmapada."""
    text = book("dhp").text
    with scratch() as folder, open_library(folder) as library:
        library.ingest(map(book, ("dhp", "K10udanav_u", "K14dhppat_u")))
        for other, least in (("K14dhppat_u", None), ("K10udanav_u", 300)):
            parallels = list(library.all_parallels("dhp", ParallelFilter(include=[other])))
            best = {verse: it for verse in verses(text) if (it := _covering_most(parallels, *verse))}
            name = f"Of {len(verses(text))} verses, a third is in {other} ({len(parallels):,} parallels)"
            report(name, len(best), least=least)
    chosen = random.Random(0).sample(sorted(best), SAMPLE)
    write_sample("across", ((text[slice(*it)], best[it].target.text) for it in chosen))


def _covering_most(parallels: list[Parallel], start: int, end: int) -> Parallel | None:
    def shared(parallel: Parallel) -> int:
        return min(end, parallel.source.end) - max(start, parallel.source.start)

    return best if 3 * shared(best := max(parallels, key=shared)) >= end - start else None


def sample_parallels(folder: Path, language: str) -> None:
    """Each stored parallel is as likely as any other. Listing them all through views would take minutes."""
    blocks = sorted(folder.glob("revisions/*/literal-*.parquet"))
    sizes = [pq.read_metadata(block).num_rows for block in blocks]
    report("Parallels", sum(sizes))
    rng, files, pairs = random.Random(0), Files(folder), []
    for block in rng.choices(blocks, sizes, k=SAMPLE):
        row = rng.choice(pq.read_table(block).to_pylist())
        source = files.text(int(block.parent.name)).cut(row["source_from"], row["source_to"])
        pairs.append((source, files.text(row["target"]).cut(row["target_from"], row["target_to"])))
    write_sample(language, pairs)


def literal_pass(name: str, library: Path, *arguments: object) -> float:
    """Return the CPU microseconds a token."""
    cost = timed("ingest", *arguments, "--passes", "literal", "--data", library)
    tokens = sum(work["tokens"] for work in rows("works", "--data", library))
    report(f"{name}: tokens", tokens)
    report(f"{name}: CPU time a token", each := 1e6 * cost.cpu_seconds / tokens, "µs")
    report(f"{name}: memory", cost.gigabytes, "GB", most=6)
    return each


def taisho() -> None:
    """Every third work of the Taishō, which is about as long as each corpus of the part `whole`."""
    works = [work for work, (_, path) in reference.catalogue().items() if path.parent.name == "zh"]
    with scratch() as folder:
        literal_pass("Taishō sample", folder, *reference.files(works[::TAISHO_EVERY]))


def whole() -> None:
    """The literal pass over each whole corpus, the quoted verses in it, and a sample of its parallels."""
    for language, gold in zip(LANGUAGES, quoted_verses(), strict=True):
        with scratch() as folder:
            literal_pass(language.english_name, folder, folder_of(language), "--language", language)
            with open_library(folder) as library:
                report_quoted(library, gold, "in the corpus")
            sample_parallels(folder, language)


if __name__ == "__main__":
    run_parts(quoted, planted, across, taisho, whole)
