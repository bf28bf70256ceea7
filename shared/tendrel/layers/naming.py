"""Which works a commentary explains, and an editor's word on that."""

from tendrel.context import Context
from tendrel.errors import BadInputError
from tendrel.language import Language
from tendrel.layers.inferred import infer
from tendrel.layers.review import announce
from tendrel.options import Layer
from tendrel.records import RootTexts
from tendrel.runtime import notices
from tendrel.store import catalogue, root_texts
from tendrel.store.visible_works import VisibleWorks


def read_root_texts(context: Context, work: str) -> RootTexts:
    inferred = infer(context, context.visible_works()[work])
    if (found := inferred.root_texts()).named and Layer.TSAWA not in inferred.layers:
        notices.tell(f"The root text of {work} came with its file, and stays as it is marked there.")
    for root in (it for it in found.roots if not it.passages):
        notices.tell(f"{root.work} is named as the root text of {work}, which has no passage of it.")
    return found


def name_root_texts(context: Context, work: str, roots: list[str] | None) -> RootTexts:
    with context.database.writing_rows() as connection:
        catalogue.lock_named(connection, work)
        visible = VisibleWorks(connection, context.clearance)
        served, named = visible[work], [visible[root] for root in roots or ()]
        for root in named:
            if root == served:
                raise BadInputError(
                    f"{served.work} cannot be its own root text. Name the work that it explains."
                )
            if root.language != served.language:
                theirs, ours = (Language(it.language).english_name for it in (root, served))
                raise BadInputError(
                    f"{root.work} is in {theirs}. Name a root text in {ours}, as {served.work} is."
                )
        ids = None if roots is None else list(dict.fromkeys(it.work for it in named))
        root_texts.write(connection, served.work, ids, visible.works, context.clearance)
        announce(connection, served)
    return read_root_texts(context, work)
