"""Texts for tests: the examples, and seeded prose that shares nothing by chance."""

import random
from pathlib import Path

from tendrel.options import Pass
from tendrel.requests import Book, ParallelFilter

EXAMPLE_FOLDER = Path(__file__).parents[1] / "examples"
EXAMPLES = {path.stem: path.read_text(encoding="utf-8") for path in sorted(EXAMPLE_FOLDER.glob("*.txt"))}
INDIC_EXAMPLES = ["dipa-pali", "dipa-sanskrit"]
"""They are in a folder of their own, and only in the libraries that ingest all of `EXAMPLE_FOLDER`."""
EXAMPLE_BOOKS = [Book(id=work, text=text, category=work.partition("-")[2]) for work, text in EXAMPLES.items()]

CHARACTERS = (
    "山川草木花果根枝葉風雨雷電霜雪冰泉池河海江湖島岸沙石金銀銅鐵珠玉車船橋路門窗牆屋樓殿塔園林田村城"
    "馬牛羊犬雞鳥魚龍虎鹿象蛇蟲鼠兔父母兄弟妻兒王臣民兵農商醫師客友頭眼耳鼻舌手足血骨髮衣冠鞋帶飯茶酒"
    "鹽米麥豆瓜刀劍弓箭鼓鐘琴書筆墨紙燈火煙灰春夏秋冬朝夕晝夜東西南北紅黃青白黑紫走飛坐臥笑哭歌舞買賣"
)


def prose(length, seed):
    """Characters at random, in clauses."""
    rng = random.Random(seed)
    return "".join(rng.choice(CHARACTERS) + "，" * (rng.random() < 0.18) for _ in range(length))


def misread(text, every):
    """Every so-manyth character replaced by one that `prose` never has."""
    return "".join("誤" if place % every == every - 1 else c for place, c in enumerate(text))


def literal_book(work, text, **details):
    return Book(id=work, text=text, passes=[Pass.LITERAL], **details)


def quoting_books(count, seed=0):
    """Books that each have their own prose, and inexact quotations of a few common passages."""
    rng = random.Random(seed)
    passages = [prose(rng.randrange(20, 90), f"passage {seed} {n}") for n in range(2 * count)]
    texts = (
        "".join(
            prose(60, f"own {seed} {book} {n}") + misread(passage, rng.randrange(9, 40))
            for n, passage in enumerate(rng.sample(passages, min(6, len(passages))))
        )
        for book in range(count)
    )
    return {f"book-{number}": text for number, text in enumerate(texts)}


def everything(library, **where):
    """All parallels of all works, without revision numbers, or counts of what a filter leaves out."""
    ignored = {"source": {"revision"}, "target": {"revision"}, "cooccurrences": bool(where)}
    return [
        parallel.model_dump(exclude={name: parts for name, parts in ignored.items() if parts})
        for work in library.works()
        for parallel in library.all_parallels(work.id, ParallelFilter(**where))
    ]


def partners(library, work):
    return {parallel.target.work for parallel in library.all_parallels(work)}
