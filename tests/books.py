"""Seeded Tibetan-looking books whose layers a small model can learn in seconds, and a real-looking one."""

import random

from tendrel.text.labelled import LabelledBook
from tests.texts import EXAMPLES

PROSE = [f"{letter}{vowel}ང" for letter in "ཀཁགཅཆཇཏཐད" for vowel in ("", "ི", "ུ")]
VERSE = [f"{letter}{vowel}ལ" for letter in "པཕབམཙཚཞཟཡ" for vowel in ("ེ", "ོ")]

VERSES = EXAMPLES["ferry-verses"]
FIRST = "གྲུ་པ་ནངས་ནུབ་སྐྱ་བ་བསྐྱོད། །མགྲོན་པོ་མཐོ་དམན་མི་འདྲི་བར། །ཕ་རོལ་འགྲམ་དུ་བསྐྱལ་ནས་ལྡོག །གྲུ་ཡི་ནང་ན་ཅི་ཡང་མེད། །"
HEADING = "དང་པོ་སྙིང་རྗེའི་དཔེ་ནི།"
TREATISE = (
    "འདི་ལ་དོན་གཉིས་ཏེ། སྙིང་རྗེའི་དཔེ་དང་། ཤེས་རབ་ཀྱི་དཔེའོ། །\n"
    f"{HEADING}\nསེམས་ཅན་ཐམས་ཅད་ལ་ཕྱོགས་རིས་མེད་པར་ཕན་གདགས་དགོས་ཏེ། གྲུ་པའི་གཏམ་ལས། {FIRST}ཞེས་གསུངས་པ་ལྟར་རོ། །"
    "དེས་ན་ཕན་བཏགས་ཀྱང་ལན་ལ་རེ་བ་མེད་པར་བྱའོ། །\n"
    "གཉིས་པ་ཤེས་རབ་ཀྱི་དཔེ་ནི།\nབག་ཆགས་རྙིང་ཡང་རྟོགས་པས་སྐད་ཅིག་ལ་སེལ་བར་ཤེས་པར་བྱའོ། །\n"
)


def place(part, text=TREATISE):
    return text.index(part), text.index(part) + len(part)


def labelled(seed, paragraphs=40):
    rng, text, layers = random.Random(seed), "", {"sabche": [], "quotation": []}

    def clause(syllables, length):
        return "་".join(rng.choices(syllables, k=length))

    for _ in range(paragraphs):
        for layer, part in [
            ("sabche", f"གཉིས་པ་{clause(PROSE, 3)}་ནི།"),
            (
                None,
                "".join(f" {clause(PROSE, rng.randrange(3, 12))}།" for _ in range(rng.randrange(1, 4))),
            ),
            (None, f" {clause(PROSE, 2)}་ལས། "),
            ("quotation", "".join(f"{clause(VERSE, 7)}། །" for _ in range(rng.randrange(1, 4)))),
            (None, "ཞེས་སོ། །\n"),
        ]:
            if layer:
                layers[layer].append((len(text), len(text) + len(part)))
            text += part
    return LabelledBook(id=f"book-{seed}", text=text, layers=layers)


def write_books(path, books):
    path.write_text("".join(f"{book.model_dump_json()}\n" for book in books), encoding="utf-8")
    return path
