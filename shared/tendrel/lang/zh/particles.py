"""Chinese function words. None is attached to another word."""

STOP_WORDS = [
    *"之乎者也矣焉哉耶兮",  # particles
    *"而則乃故以於于與及且若如雖由為所",  # conjunctions and prepositions
    *"此是彼其斯何諸等",  # pronouns and plurals
    *"亦又復皆即既已當應",  # adverbs
    *"曰云言謂",  # verbs that open a quotation
]
NEVER_END_A_TERM: list[str] = []


def inflections(form: str) -> list[str]:
    return []


def alternants(form: str) -> list[str]:
    return []


def stem(form: str) -> str:
    return form
