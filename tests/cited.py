"""A sūtra, two commentaries that quote it by name, and a later copy. None is a historical text."""

from tests.texts import literal_book, prose

VERSE = "油盡燈自滅，添油焰復生，莫問焰來處，但看手中瓶。"
CHANGED = VERSE.replace("但看", "且觀")
SIMILE = "譬如深谷，千歲無光，有人持燈，暫入其中，燈不念暗，而暗自除。"
COLOPHON = "三藏法師摩訶迦羅延那奉詔譯。空谷燈喻經光明照耀品第十二。"
SUTRA = f"{prose(200, 1)}。{SIMILE}{prose(200, 2)}。{VERSE}{prose(150, 3)}。{COLOPHON}"


def commentary(seed, verse):
    return (
        f"{prose(150, f'{seed} a')}。故《燈喻經》云：「{verse}」{prose(150, f'{seed} b')}。"
        f"又燈喻經云：{SIMILE}{prose(150, f'{seed} c')}。如《海月論》說：「{prose(20, f'{seed} d')}」"
        f"{prose(100, f'{seed} e')}。{COLOPHON}"
    )


def citing_books(*, dated=True):
    rows = [
        ("sutra", SUTRA, "佛說空谷燈喻經", "400"),
        ("early", commentary("early", VERSE), "燈喻經疏", "600"),
        ("late", commentary("late", CHANGED), "燈喻經記", "9th century"),
    ]
    return [
        literal_book(work, text, title=title, date=date if dated else None)
        for work, text, title, date in rows
    ]
