"""`tendrel keys`: who may use the gateway."""

import re
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from tendrel.errors import BadInputError
from tendrel.options import KeyScope
from tendrel_cli.common import Data, Form, Url, library
from tendrel_cli.output import Format, emit, emit_table, note

if TYPE_CHECKING:
    from tendrel.records import Key

app = typer.Typer(help="Make, list and revoke the gateway's API keys.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who the key belongs to, or what it is for.")],
    scope: Annotated[
        KeyScope, typer.Option(help="What the key may do. Each scope includes the scopes before it.")
    ] = KeyScope.READ,
    label: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="An access label whose works the key may see.")
    ] = None,
    expires: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN",
            help="In so many days, as 90d, or at a date or time. UTC unless it says.",
            show_default="never",
        ),
    ] = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Print a new key. After a library's first key, every caller of its gateway needs a key."""
    from tendrel.requests import KeyRequest

    asked = KeyRequest(
        name=name, scope=scope, labels=label or [], expires_at=_moment(expires) if expires else None
    )
    with library(data, url, create=True) as books:
        key = books.create_key(asked)
    emit([key], form, lambda key: key.secret)
    note(f"Its id is {key.id}. Keep it now: only its hash is stored.")


@app.command("list")
def list_keys(data: Data = None, url: Url = None, form: Form = Format.TEXT) -> None:
    """List the keys, without their secrets."""
    with library(data, url) as books:
        _print_keys(books.keys(), form)


@app.command()
def revoke(
    key: Annotated[str, typer.Argument(metavar="ID", help="The key's id, from `tendrel keys list`.")],
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Refuse a key from the next request on."""
    with library(data, url) as books:
        _print_keys([books.revoke_key(key)], form)


def _moment(written: str) -> datetime:
    if days := re.fullmatch(r"(\d{1,5}) ?d(ays?)?", written.strip()):
        return datetime.now(UTC) + timedelta(days=int(days[1]))
    try:
        moment = datetime.fromisoformat(written.strip())
    except ValueError as error:
        raise BadInputError(
            f"--expires {written!r} is neither days, as 90d, nor a date, as 2030-12-31."
        ) from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _print_keys(listed: list["Key"], form: Format) -> None:
    emit_table(
        listed,
        form,
        {
            "id": lambda key: key.id,
            "scope": lambda key: key.scope,
            "labels": lambda key: ",".join(key.labels),
            "created": lambda key: key.created_at.date(),
            "revoked": lambda key: key.revoked_at and key.revoked_at.date(),
            "expires": lambda key: key.expires_at and f"{key.expires_at:%Y-%m-%d %H:%MZ}",
            "name": lambda key: key.name,
        },
    )
