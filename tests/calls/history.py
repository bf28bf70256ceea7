import tendrel

ARGUMENTS = {
    "trace": [("有人持燈，暫入其中",)],
    "cited": [("lamp-commentary",), ("ferry-commentary",)],
    "quoted": [("lamp-sutra",)],
    "most_quoted": [(), (tendrel.Scope(exclude=["lamp-sutra"]),)],
}


def prepare(library):
    pass
