"""Tibetan particles, of which some are written into the syllable before them."""

import re

STOP_WORDS = [
    *("གི", "ཀྱི", "གྱི", "ཡི", "གིས", "ཀྱིས", "གྱིས", "ཡིས"),  # genitive and agentive
    *("ལ", "ན", "ཏུ", "དུ", "སུ", "རུ", "ནས", "ལས"),  # locative and ablative
    *("ནི", "དང", "ཀྱང", "ཡང", "ཏེ", "སྟེ", "ཅིང", "ཞིང", "ཅེས", "ཞེས"),  # connectives
    *("པ", "བ", "པའི", "བའི", "པར", "བར", "པས", "བས", "པོ", "བོ"),  # nominalisers
    *("དེ", "འདི", "དག", "རྣམས", "སོ", "ནོ", "རོ", "ངོ", "ཏོ", "དོ"),  # pronouns, plurals, final particles
]
NEVER_END_A_TERM = [
    *("གི", "ཀྱི", "གྱི", "གིས", "ཀྱིས", "གྱིས", "ལ", "ན", "ནས", "ཏུ", "དུ"),
    *("ནི", "དང", "ཀྱང", "ཏེ", "སྟེ", "ཅིང", "ཅེས", "ཞེས", "སོ", "ནོ", "ཏོ"),
]

_OPEN_SYLLABLE = re.compile("(?P<stem>.|.*[\u0f72-\u0f7d\u0f90-\u0fbc]|.+(?=འ$))འ?")
_ATTACHED_PARTICLES = ("འི", "འོ", "འམ", "འང", "ར", "ས")


def inflections(form: str) -> list[str]:
    """A syllable that ends in a vowel takes some particles into itself."""
    if not (open_syllable := _OPEN_SYLLABLE.fullmatch(form)):
        return []
    return [open_syllable["stem"] + particle for particle in _ATTACHED_PARTICLES]


def alternants(form: str) -> list[str]:
    """The nominalisers པ and པོ are also written བ and བོ."""
    if not re.fullmatch("[པབ]ོ?(?:འ[ིོམང]|[རས])?", form):
        return []
    other = "པབ".replace(form[0], "") + form[1:]
    return [other, *inflections(other)]


def stem(form: str) -> str:
    return re.sub("(?<=[\u0f72-\u0f7c])(འི|ས|ར)$|འི$", "", form)
