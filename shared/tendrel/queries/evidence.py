"""How strong the evidence for a reworded parallel is. Its similarity says little, as its words differ."""

import numpy as np

from tendrel.context import Context
from tendrel.errors import DamagedError, UnavailableError
from tendrel.options import Kind
from tendrel.queries.wording import Wording
from tendrel.records import Parallel, Span
from tendrel.runtime import notices
from tendrel.store.properties import read_method
from tendrel.text.tokens import Tokens

LONGEST_PART = 300
"""Of a longer span, only so many tokens are weighed. The semantic pass cuts its parallels shorter."""


def with_evidence(context: Context, parallels: list[Parallel]) -> list[Parallel]:
    """Align each reworded parallel again, as its pass did. Without the services, it gets no figure."""
    if not (reworded := [row for row, it in enumerate(parallels) if it.kind is Kind.SEMANTIC]):
        return parallels
    visible = context.visible_works()
    with context.database.autocommit() as connection:
        models = read_method(connection, terms=False).models

    def tokens_of(span: Span) -> Tokens:
        whole = Wording.of(context.files, visible[span.work].revision, span.start, span.end)
        return whole.tokens[:LONGEST_PART]

    sources = [tokens_of(parallels[row].source) for row in reworded]
    targets = [tokens_of(parallels[row].target) for row in reworded]
    try:
        scores = context.services.aligner.score(sources, targets, context.services.embedder.synonyms(models))
    except DamagedError:
        raise
    except UnavailableError as error:
        notices.tell(f"The strength of evidence is left out. {error}")
        return parallels
    bits = dict(zip(reworded, np.rint(scores["semantic alignment"]).astype(int).tolist(), strict=True))
    return [it.model_copy(update={"evidence": bits.get(row)}) for row, it in enumerate(parallels)]
