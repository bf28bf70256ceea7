"""What to say when a package is missing that one of the extras brings."""

from collections.abc import Iterator
from contextlib import contextmanager

from tendrel.errors import BadInputError

_EXTRAS = {
    "suite": ("celery", "grpc", "kombu", "obstore", "psycopg", "qdrant_client", "redis"),
    "transformer": ("torch", "transformers"),
    "llm": ("openai",),
}


@contextmanager
def naming_extras() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        for extra, packages in _EXTRAS.items():
            if error.name in packages:
                raise BadInputError(
                    f"This needs {error.name}. Install Tendrel again, with the extra [{extra}]."
                ) from error
        raise
