ARGUMENTS = {}


def prepare(library):
    pass
