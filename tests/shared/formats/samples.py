"""Small files in each format, with made-up texts."""

import io
import json
import zipfile
from bisect import bisect_right

import openpyxl
import yaml

from tendrel.formats.books import Delivery

TIBETAN = "བཀྲ་ཤིས་ལེའུ།\nདང་པོ་ནི།\nམར་མེ་གསལ་བ་བཞིན། །\nཞེས་གསུངས་སོ། །\n"
LAYERS = {"chapter": [(0, 13)], "sabche": [(14, 23)], "quotation": [(24, 43)], "yigchung": [(44, 47)]}
LINES = {"0001a02": "空谷燈喻經", "0001a03": "如是我聞：深谷無光，有人", "0001a04": "持燈，暫入其中。"}


def tei(body, work="T09n0999", header="", back=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0" xmlns:cb="http://www.cbeta.org/ns/1.0" xml:id="{work}">
<teiHeader><fileDesc><titleStmt>
<title level="s">大正新脩大藏經</title><title level="m">空谷燈喻經</title><author>失譯</author>
</titleStmt></fileDesc>{header}</teiHeader>
<text><body>{body}</body><back>{back}</back></text></TEI>
"""


def tei_lines(lines, work="T09n0999"):
    return tei("".join(f'\n<lb n="{line}" ed="T"/>{text}' for line, text in lines.items()), work)


def line_heads(lines):
    rows = (f"T09n0999_p{line}(00)║{text}\n" for line, text in lines.items())
    return "【經文資訊】大正新脩大藏經 第九冊 No. 999《空谷燈喻經》\n" + "".join(rows)


def kanripo(texts):
    """From the second line of the first column on."""
    return (
        "# -*- mode: mandoku-view; -*-\n#+TITLE: 空谷燈喻經\n#+PROPERTY: CBETA_ID T09n0999\n"
        "#+PROPERTY: LASTPB <pb:KR6z0001_T_001-0001a>\n#+PROPERTY: JUAN 1\n"
        "No. 999¶\n" + "".join(f"{text}¶\n" for text in texts)
    )


def segments(lines):
    return json.dumps({f"T09n0999_001:{line}": text for line, text in lines.items()}, indent=1)


def opf(layers=LAYERS, text=TIBETAN, work="P1"):
    files = {"meta.yml": f"id: {work}\nsource_metadata:\n  title: མར་མེ\n", "base/v001.txt": text}
    for name, spans in layers.items():
        marked = {f"a{n}": {"span": {"start": start, "end": end - 1}} for n, (start, end) in enumerate(spans)}
        files[f"layers/v001/{name.capitalize()}.yml"] = yaml.dump({"annotations": marked})
    return {f"{work}/{work}.opf/{name}": content for name, content in files.items()}


def stam(start, end):
    begin, stop = ({"@type": f"{'End' if n < 0 else 'Begin'}AlignedCursor", "value": n} for n in (start, end))
    target = {"@type": "TextSelector", "resource": "B1", "offset": {"begin": begin, "end": stop}}
    return {
        "I1/metadata.json": json.dumps({"id": "I1", "title": {"en": "Lamp", "bo": "མར་མེ"}}),
        "I1/base/B1.txt": TIBETAN,
        "I1/layers/B1/Sapche-1A2B.json": json.dumps({"annotations": [{"target": target}]}),
    }


def xhtml(body):
    return (
        f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title>x</title></head><body>{body}</body></html>'
    )


def epub(*pages):
    items = "".join(f'<item id="p{n}" href="page%20{9 - n}.xhtml"/>' for n in range(len(pages)))
    spine = "".join(f'<itemref idref="p{n}"/>' for n in range(len(pages)))
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="text/book.opf"/></container>',
            "text/book.opf": f"<package><title>མར་མེ</title>{items}<spine>{spine}</spine></package>",
        }
        | {f"text/page {9 - n}.xhtml": xhtml(page) for n, page in enumerate(pages)}
    )


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


TEXT_FILES = {
    "tei": {"book.xml": tei_lines(LINES)},
    "line heads": {"book.txt": line_heads(LINES)},
    "kanripo": {"book.txt": kanripo(LINES.values())},
    "segments": {"book.json": segments(LINES)},
    "jsonl": {"book.jsonl": '{"id": "a", "text": "佛法"}\n{"id": "b", "text": "僧"}\n'},
    "derge": {"001.txt": "[1a]\n[1a.1]{D1}ཀ་ཁ་\n[1a.2]ག་ང་།\n"},
    "wylie": {"book.txt": "@1a bkra shis/\nbde legs//\n"},
    "acip": {"book.act": "@001A BKRA SHIS,\n\nBDE LEGS, ,\n"},
    "xhtml": {"book.xhtml": xhtml('\n<p class="tibetan-chapter">ལེའུ།</p>\n<p>ཀ་ཁ།</p>\n')},
    "opf": opf(),
    "stam": stam(14, 23),
}


def workbook(**sheets):
    """An .xlsx file with these rows in each sheet. A function among the rows is called with the sheet."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            row(sheet) if callable(row) else sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def word_of(body):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped({"word/document.xml": f'<document xmlns="{namespace}">{body}</document>'})


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return sorted({folder / name.partition("/")[0] for name in files})


def deliver(folder, files, **options):
    """The books by their ids, and the errors."""
    with Delivery(**options) as delivery:
        books = {book.id: book for book in delivery.read(save(folder, files)).books()}
    return books, [refusal.error for refusal in delivery.refusals]


def read(folder, files, **options):
    books, errors = deliver(folder, files, **options)
    assert not errors
    return books


def by_line(book):
    """The text under each citation that has any."""
    offsets, lines = [mark.offset for mark in book.marks], {}
    for offset, letter in enumerate(book.text):
        if letter != "\n":
            ref = book.marks[bisect_right(offsets, offset) - 1].ref
            lines[ref] = lines.get(ref, "") + letter
    return lines


def marked(book):
    return {name: [book.text[start:end] for start, end in spans] for name, spans in book.layers.items()}
