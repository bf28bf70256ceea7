"""The example's Sanskrit hymn with a Tibetan translation, and a Chinese one inside a commentary."""

from tendrel.options import Pass
from tendrel.requests import Book
from tests.texts import EXAMPLE_FOLDER

SANSKRIT = (EXAMPLE_FOLDER / "indic/dipa-sanskrit.txt").read_text(encoding="utf-8")
SANSKRIT_VERSES = [
    "tailaṃ vartiṃ ca pātraṃ ca pratītya jvalate śikhā /\nśūnyatāṃ tāṃ vijānāti yaḥ sa dīpasya kovidaḥ //",
    "andhakāre yathā dīpo mārgaṃ darśayate niśi /\nevaṃ prajñā manuṣyāṇāṃ dharmaṃ darśayate sadā //",
    "na dīpaḥ kṣīyate dattvā dīpānāṃ śatam arciṣā /\nna puṇyaṃ kṣīyate dattvā tasmād dadyād vicakṣaṇaḥ //",
    "nāviko nayate pāraṃ na ca tatraiva tiṣṭhati /\npunar eti parān netuṃ karuṇā tasya naur dṛḍhā //",
]
TIBETAN_VERSES = [
    "མར་ཁུ་སྡོང་བུ་སྣོད་རྣམས་ལ། །བརྟེན་ནས་མེ་ལྕེ་འབར་བར་འགྱུར། །སྟོང་པ་ཉིད་དེ་གང་ཤེས་པ། །དེ་ནི་མར་མེ་མཁས་པ་ཡིན། །",
    "ཇི་ལྟར་མཚན་མོ་མུན་ཁྲོད་དུ། །མར་མེས་ལམ་ནི་སྟོན་པ་ལྟར། །དེ་བཞིན་ཤེས་རབ་མི་རྣམས་ལ། །རྟག་ཏུ་ཆོས་ནི་སྟོན་པར་བྱེད། །",
    "མར་མེ་བརྒྱ་ལ་འོད་བྱིན་ཡང་། །མར་མེ་ཟད་པར་མི་འགྱུར་ལྟར། །བྱིན་པས་བསོད་ནམས་མི་ཟད་དེ། །དེ་ཕྱིར་མཁས་པས་སྦྱིན་པར་བྱ། །",
    "མཉན་པས་ཕ་རོལ་ཁྲིད་བྱས་ནས། །དེ་ཉིད་དུ་ནི་མི་གནས་ཏེ། །གཞན་དག་ཁྲིད་ཕྱིར་སླར་ཡང་འོང་། །སྙིང་རྗེ་དེ་ཡི་གྲུ་བརྟན་ཡིན། །",
]
CHINESE_VERSES = [
    "「因油炷及器，火焰乃得燃；\n若知彼空性，是人善解燈。」",
    "「如於夜闇中，燈能示正道；\n智慧於世人，常示法亦然。」",
    "「一燈燃百燈，其光終不盡；\n施福亦不盡，是故智者施。」",
    "「船師度彼岸，而不住於彼；\n還來度餘人，大悲為堅船。」",
]
GLOSSES = [
    "因油炷及器，火焰乃得燃。何以故？離此三事則無有焰，是故知焰性空。復次：",
    "如人夜行，得燈則見道。智慧亦如是，能令世人常見正法。復次：",
    "燈與百燈而光不減，布施之福亦無有盡，是故智者應當行施。復次：",
    "菩薩如船師，以大悲故不住彼岸，還來度人。",
]
MANTRA = "那謨婆伽跋帝　鉢喇壤　莎婆訶"
PREFACE = "沙門某甲，少遊京洛，晚居山寺，得此論於故紙之中，繕寫流通，以貽後學。"
COMMENTARY = "\n".join(
    [PREFACE, *(f"{a}\n{b}" for a, b in zip(CHINESE_VERSES, GLOSSES, strict=True)), MANTRA]
)

_PASSES = [Pass.LITERAL, Pass.VECTORS]
HYMN_BOOKS = [
    Book(id="hymn-sa", text="\n".join(SANSKRIT_VERSES), language="sa", passes=_PASSES),
    Book(id="hymn-bo", text="".join(TIBETAN_VERSES), author="Ye shes sde", passes=_PASSES),
    Book(id="hymn-zh", text=COMMENTARY, author="鳩摩羅什", passes=_PASSES),
]
