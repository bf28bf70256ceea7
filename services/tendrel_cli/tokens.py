"""`tendrel tokens`: how a text is cut and folded."""

from pathlib import Path
from typing import Annotated

import typer

from tendrel.formats.plain import read_terms
from tendrel.language import Language, declared_language
from tendrel.text.limits import check_text
from tendrel_cli.common import Encoding, Form
from tendrel_cli.output import Format, emit_rows

app = typer.Typer()


@app.command()
def tokens(
    text: Annotated[str, typer.Argument(help="A text in any of the languages.")],
    language: Annotated[
        Language | None, typer.Option(help="The language of Latin letters: sa or pi.")
    ] = None,
    terms: Annotated[
        Path | None, typer.Option(help="A file with one compound a line. Each is one word.")
    ] = None,
    encoding: Encoding = None,
    form: Form = Format.TEXT,
) -> None:
    """Show how a text is cut into tokens, and the form by which each token is matched."""
    from tendrel.text.tokens import STOP_WORD
    from tendrel_tokenizer.service import TokenizerService
    from tendrel_tokenizer.splitting import split

    check_text(text, "The text", language)
    language = declared_language(text, language)
    term_list = read_terms(terms, encoding) if terms else ()
    [found], (_, forms) = TokenizerService().tokenize([text], term_list, language), split(text, language)
    rows = [
        {
            "start": int(found.starts[first]),
            "end": int(found.ends[last - 1]),
            "text": text[found.starts[first] : found.ends[last - 1]],
            "folded": " ".join(forms[token] for token in found.ids[first:last].tolist()),
            "language": list(Language)[found.languages[first]],
            "stop_word": bool(last - first == 1 and found.flags[first] & STOP_WORD),
        }
        for first, last in zip(*found.words(), strict=True)
    ]
    emit_rows(rows, form)
