"""A work's outline: its chapters, with the tree of its sabche under them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tendrel.context import Context
from tendrel.lang import Division, Step
from tendrel.language import Language
from tendrel.layers.chapters import LONGEST_TITLE, Chapter, find_chapters, standing_headings
from tendrel.layers.numbered import number_verses
from tendrel.layers.review import ReviewedSpan
from tendrel.layers.structure import cut_plainly, divisions_of
from tendrel.layers.trees import BOOK, Entry, Placement, fit_tree
from tendrel.options import Layer
from tendrel.records import Heading, MissingPart, Section
from tendrel.store import spans
from tendrel.store.files import Files, ServedRevision

LONGEST_SABCHE = 4000
AROUND = 300
"""A count may stand within so many code points after a marked heading, or before its first part."""
MOST_MISSING = 20
"""A longer gap in the numbers is a misreading, or a book that begins in the middle of a work."""
LONGEST_SEARCH = 100_000
"""So many code points are searched for a missing heading."""
FASCICLE = "fascicle"
"""The layer in which a book's own file marks them."""


@dataclass
class _Node:
    layer: Layer
    start: int
    title: str
    span: ReviewedSpan | None
    """None for a later heading of the same span."""
    step: Step = field(default_factory=Step)
    is_count_outside: bool = False
    """Whether its count stands in the text beside it, where it may count doctrines and not sections."""
    end: int | None = None
    fields: dict[str, Any] = field(default_factory=lambda: defaultdict(list))
    children: list["_Node"] = field(default_factory=list)


def read_outline(context: Context, work: str, fascicles: bool) -> list[Section]:
    """Where fascicles have headings, a work with no other headings has those as its outline."""
    served = context.visible_works()[work]
    sections = [] if fascicles else outline(context.files, served, standing_headings(context, served))
    if fascicles or not (sections or Language(served.language).rules.traits.HAS_LAYERS):
        return _fascicles(context, served)
    return sections


def outline(files: Files, work: ServedRevision, headings: Sequence[ReviewedSpan]) -> list[Section]:
    return _Outliner(files, work, headings).sections()


def _fascicles(context: Context, work: ServedRevision) -> list[Section]:
    text, rules = context.files.text(work.revision), Language(work.language).rules.headings
    with context.database.reading() as connection:
        marked = sorted(it[1:3] for it in spans.read(connection, work.revision, layer=FASCICLE))
    found = [Division(*it, rules.division(text.cut(*it), "").number or at) for at, it in enumerate(marked, 1)]
    found = found or [it for it in divisions_of(context.files, work) if it.is_fascicle]
    return [
        Section(
            title=_title(text.cut(it.start, it.end)),
            layer=Layer.CHAPTER,
            start=it.start,
            end=end,
            ref=text.cite(work.work, it.start),
            sections=[],
            number=it.number,
            is_fascicle=True,
        )
        for it, end in zip(found, [*(it.start for it in found[1:]), work.characters], strict=False)
    ]


class _Outliner:
    def __init__(self, files: Files, work: ServedRevision, headings: Sequence[ReviewedSpan]) -> None:
        self._files, self._work, self._text = files, work, files.text(work.revision)
        self._rules = Language(work.language).rules.headings
        self._chapters = find_chapters(files, work, headings)
        self._marked = [(it.start, it.end) for it in headings if it.layer == Layer.SABCHE]
        titles = {it.title.start for it in self._chapters}  # a chapter's title may be marked as sabche too
        self._sabche = self._read(
            [it for it in headings if it.layer == Layer.SABCHE and it.start not in titles]
        )

    def sections(self) -> list[Section]:
        top: list[_Node] = []
        chapters = self._hang_chapters(top)
        starts = [it.start for it in self._chapters]
        places = [bisect_right(starts, it.start) - 1 for it in self._sabche]
        entries = tuple(map(self._entry, self._sabche, places))
        placements = fit_tree(entries)
        for at, (node, place, placement) in enumerate(zip(self._sabche, places, placements, strict=True)):
            is_near = placement.parent != BOOK and places[placement.parent] == place
            above = self._sabche[placement.parent] if is_near else chapters[place] if place >= 0 else None
            (above.children if above else top).append(node)
            node.fields["number"] = placement.number
            if placement.has_rival and entries[at].level is None:
                node.fields["doubt"] = "The numbers fit nearly as well with it under another heading."
        self._count_parts(placements)
        return self._sections(top, self._work.characters)

    def _read(self, marked: Sequence[ReviewedSpan]) -> list[_Node]:
        nodes: list[_Node] = []
        for span, following in zip(marked, [*marked[1:], None], strict=False):
            words, offsets = self._cut(span.start, min(span.end, span.start + LONGEST_SABCHE))
            steps = self._rules.steps(words)
            if nodes and steps[0].number == 1 and not nodes[-1].step.parts:
                self._announce(nodes[-1], self._cut(max(span.start - AROUND, nodes[-1].start), span.start)[0])
            if is_count_outside := not steps[-1].parts:
                limit = min(span.end + AROUND, following.start if following else self._work.characters)
                longer = self._rules.steps(words + self._cut(span.end, limit)[0])[len(steps) - 1 :]
                if longer and longer[0].offset == steps[-1].offset and longer[0].name == steps[-1].name:
                    steps[-1] = longer[0]
            for step, end in zip(steps, [*(it.offset for it in steps[1:]), len(words)], strict=True):
                start = offsets[step.offset] if step.offset else span.start
                is_sequel = nodes and step.parts and not (step.number or step.name or nodes[-1].step.parts)
                if is_sequel and span.level is None and len(steps) > 1:  # "this has two parts"
                    nodes[-1].step = nodes[-1].step._replace(parts=step.parts, part_names=step.part_names)
                    continue
                is_first = not nodes or nodes[-1].start < span.start
                title = _title(words[step.offset : end])
                nodes.append(_Node(Layer.SABCHE, start, title, span if is_first else None, step))
            nodes[-1].is_count_outside = is_count_outside
        return nodes

    def _announce(self, node: _Node, before: str) -> None:
        """Give a heading the count that stands at the end of its text, just before a "first"."""
        if (step := self._rules.steps(before)[-1]).parts and step.part_names:
            node.step = node.step._replace(parts=step.parts, part_names=step.part_names)

    def _cut(self, start: int, end: int) -> tuple[str, list[int]]:
        return cut_plainly(self._files, self._work, start, end)

    def _entry(self, node: _Node, place: int) -> Entry:
        step, level = node.step, node.span and node.span.level
        above = self._chapters[place].level if place >= 0 else 0
        names = tuple(map(self._rules.name, step.part_names))
        depth = max(level - above, 1) if level else None
        return Entry(
            step.number, step.name, step.parts, names, node.span is None, place, depth, node.is_count_outside
        )

    def _hang_chapters(self, top: list[_Node]) -> list[_Node]:
        verses = number_verses(self._files, self._work, self._chapters)
        counts = np.bincount(verses.places[verses.numbers > 0] + 1, minlength=len(self._chapters) + 1)[1:]
        nodes, path = [], [top]
        before: dict[int, Chapter] = {}
        for it, count in zip(self._chapters, counts.tolist(), strict=True):
            title = _title(self._cut(it.title.start, min(it.title.end, it.title.start + LONGEST_TITLE))[0])
            nodes.append(node := _Node(Layer.CHAPTER, it.start, title, it.title))
            node.end = it.end if it.is_closed else None
            node.fields |= {"number": it.number, "verses": count, "doubt": it.doubt}
            del path[it.level :]
            if not path[-1]:
                before.pop(it.level, None)
            last = before.get(it.level)
            if it.number and (not last or last.number):
                # A chapter that is named at its end has swallowed those whose colophons were not found.
                where = (it.start, it.end) if it.is_closed else (last.start if last else 0, it.start)
                skipped = range((last.number or 0) + 1 if last else 1, it.number)
                node.fields["missing_before"] = self._missing(skipped, (), *where)
            path[-1].append(node)
            path.append(node.children)
            if it.number or not it.is_counted:
                before[it.level] = it
        return nodes

    def _count_parts(self, placements: Sequence[Placement]) -> None:
        """Note the parts that are not found, and the headings that their parent has no room for."""
        nodes = self._sabche
        latest: dict[int, tuple[int, int]] = {}
        ends, open_sections = [self._work.characters] * len(nodes), [BOOK]
        for at, (parent, number, _) in enumerate(placements):
            while open_sections[-1] != parent:
                ends[open_sections.pop()] = nodes[at].start
            open_sections.append(at)
            if not number:
                continue
            above = nodes[parent] if parent != BOOK else None
            last, start = latest.get(parent, (0, above.start if above else 0))
            names = above.step.part_names if above else ()
            missing = self._missing(range(last + 1, number), names, start, nodes[at].start)
            if above and any(it is nodes[at] for it in above.children):
                above.fields["missing"] += missing
            else:
                nodes[at].fields["missing_before"] += missing
            if above and number > (above.step.parts or number):
                nodes[at].fields["doubt"] = f"It is number {number} where {above.step.parts} are announced."
            elif number <= last and (above or number > 1):
                nodes[at].fields["doubt"] = f"It is number {number}, and follows a number {last}."
            latest[parent] = number, nodes[at].start
        for at, node in enumerate(nodes):
            last, start = latest.get(at, (0, node.start))
            if node.is_count_outside and not last:
                node.step = node.step._replace(parts=None)
            owed = range(last + 1, (node.step.parts or 0) + 1)
            node.fields["missing"] += self._missing(owed, node.step.part_names, start, ends[at])

    def _missing(self, numbers: range, names: Sequence[str], start: int, end: int) -> list[MissingPart]:
        """A part is to be sought from the first unmarked words that read as its heading, if there are any."""
        missing = []
        for number in numbers if len(numbers) <= MOST_MISSING else ():
            start = self._unmarked_heading(number, start, end) or start
            title = _title(names[number - 1]) if number <= len(names) else None
            ref = self._text.cite(self._work.work, start)
            missing.append(MissingPart(number=number, title=title, start=start, end=end, ref=ref))
        return missing

    def _unmarked_heading(self, number: int, start: int, end: int) -> int | None:
        """Only the text after the last marked heading of a range can hold the next sibling."""
        if not (marked := bisect_left(self._marked, (end, 0))):
            return None
        start = max(start, self._marked[marked - 1][1])
        found = self._rules.find_heading(self._text.cut(start, min(end, start + LONGEST_SEARCH)), number)
        return None if found is None else start + found

    def _sections(self, nodes: list[_Node], end: int, level: int = 1) -> list[Section]:
        nodes = sorted(nodes, key=lambda it: it.start)
        sections = []
        for it, stop in zip(nodes, [*(node.start for node in nodes[1:]), end], strict=False):
            stop = stop if it.children else min(it.end or stop, stop)
            if it.span and it.span.level not in (None, level):
                it.fields["doubt"] = (
                    f"An editor has put it on level {it.span.level}, but the headings before it allow no "
                    f"nearer one than {level}."
                )
            sections.append(
                Section(
                    title=it.title,
                    layer=it.layer,
                    start=it.start,
                    end=stop,
                    ref=self._text.cite(self._work.work, it.start),
                    sections=self._sections(it.children, stop, level + 1),
                    parts=it.step.parts,
                    heading=it.span and Heading(start=it.span.start, end=it.span.end),
                    is_placed_by_editor=bool(it.span and it.span.level),
                    **it.fields,
                )
            )
        return sections


def _title(words: str) -> str:
    """A line break in Chinese is no space."""
    return " ".join(words[:LONGEST_TITLE].replace("\n", "").split())
