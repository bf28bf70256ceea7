"""The method and models that all works of a library share."""

from typing import NamedTuple

from tendrel.language import Language
from tendrel.options import (
    Profile,
)
from tendrel.records.base import Open, Record
from tendrel.runtime.model_copies import ENCODER


class Collection(NamedTuple):
    """Passages of one language in the vector index."""

    name: str
    language: Language
    model: str


class Method(Record):
    """What all works of a library must have in common to be compared."""

    profile: Open[Profile] = Profile.DEFAULT
    """The method by which the library finds its parallels."""
    terms: list[str] = []
    """The compounds that count as one word."""
    aliases: bool = True
    """Whether the spellings of a canon's number, such as `T8`, `T0008` and `T01n0008`, name one work."""
    models: dict[str, str] = {}
    """The names of the `encoder`, and of each language's token vectors under its code. A language
    without token vectors has the encoder's name. They are set by the first pass that needs them."""
    next_models: dict[str, str] = {}
    """The models that take over once every work has been indexed with them."""
    dropped_collections: list[str] = []
    """The vector collections of earlier models, which are waiting to be deleted."""

    def collection(self, language: Language, models: dict[str, str] | None = None) -> Collection:
        model = (models or self.models)[language if self.profile is Profile.PAPER else ENCODER]
        return Collection(f"{self.profile}-{language}-{model}", language, model)

    def collections(self, *sets: dict[str, str]) -> set[Collection]:
        """Of these sets of models, or else of those in use and those that are to follow them."""
        sets = sets or (self.models, self.next_models)
        return {
            self.collection(language, models)
            for models in sets
            for language in Language
            if self.knows(language, models)
        }

    def knows(self, language: Language, models: dict[str, str] | None = None) -> bool:
        """Whether it has models for a language. A library that is older than the language has none.

        The paper's profile needs token vectors, and cannot use the encoder in their place.
        """
        models = self.models if models is None else models
        return language in models and (
            self.profile is not Profile.PAPER or models[language] != models.get(ENCODER)
        )

    def semantic_models(self, language: Language) -> str | None:
        if not self.knows(language):
            return None
        return "+".join(dict.fromkeys([self.collection(language).model, self.models[language]]))
