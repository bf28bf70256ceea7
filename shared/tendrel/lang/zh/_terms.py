"""Renderings that tell Chinese Buddhist writing before Xuanzang from writing after him."""

_OLDER = """
    聞如是 泥洹 溝港 痛痒 閱叉 揵沓和 阿須倫 漚和 怛薩阿竭 天中天 薩云若 阿惟越致 羅閱祇
    族姓子 比丘僧 度無極 無央數 恒沙 鬼神
    眾生 五陰 十二入 須陀洹 斯陀含 阿那含 辟支佛 閻浮提 由旬 舍利弗 覺觀 果報 恒河 阿梨耶 觀世音 涅槃 如是我聞
"""
_NEWER = """
    有情 五蘊 取蘊 苾芻 預流 一來果 不還果 獨覺 三摩地 贍部 蘇迷盧 妙高山 踰繕那 尋伺 異熟
    薄伽梵 殑伽 靜慮 阿賴耶 藥叉
    鄔波 波羅蜜多 印度 補特伽羅 等持 加行 有頂 等流 作意 勝義
"""

OLDER_TERMS, NEWER_TERMS = _OLDER.split(), _NEWER.split()
