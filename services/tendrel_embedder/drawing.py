"""A picture of words in the shared space. It is SVG, so that the viewer shapes the scripts."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np

from tendrel.contracts.vectors import unit
from tendrel.language import Language
from tendrel.runtime.arrays import Array

SIZE = 800
MARGIN = 90
COLOURS = ("#b35806", "#2166ac")
"""For the two languages of a projection."""


def draw(words: Sequence[tuple[str, Language]], vectors: Array, path: Path) -> None:
    """Along the first two principal components."""
    centred = unit(vectors) - unit(vectors).mean(axis=0)
    points = centred @ np.linalg.svd(centred)[2][:2].T
    points = SIZE / 2 + points * (SIZE / 2 - MARGIN) / max(np.abs(points).max(), 1e-9)
    picture = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {SIZE} {SIZE}")
    SubElement(picture, "rect", width="100%", height="100%", fill="white")
    colours = dict(zip(sorted({it for _, it in words}, key=list(Language).index), COLOURS, strict=False))
    for (word, language), (x, y) in zip(words, points.round().tolist(), strict=True):
        group = SubElement(picture, "g", fill=colours[language], transform=f"translate({x} {y})")
        SubElement(group, "circle", r="4")
        SubElement(group, "text", {"xml:lang": language, "x": "8", "y": "6", "font-size": "20"}).text = word
    ElementTree(picture).write(path, encoding="utf-8", xml_declaration=True)
