"""`tendrel webhooks`: the addresses to which the gateway posts events."""

from typing import Annotated

import typer

from tendrel.options import EventKind
from tendrel_cli.common import Data, Form, Url, given, library
from tendrel_cli.output import Format, emit, emit_table, note

app = typer.Typer(help="Have the gateway post ended jobs and changed works.", no_args_is_help=True)


@app.command()
def create(
    receiver: Annotated[str, typer.Argument(metavar="RECEIVER", help="The URL to post to.")],
    event: Annotated[
        list[EventKind] | None, typer.Option(help="Only this kind.", show_default="both")
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option("--label", metavar="LABEL", help="Also tell of the works with this label."),
    ] = None,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Make a webhook, and print the secret with which its messages are signed."""
    from tendrel.requests import WebhookRequest

    asked = WebhookRequest(**given(url=receiver, events=event, labels=label))
    with library(data, url) as books:
        webhook = books.create_webhook(asked)
    emit([webhook], form, lambda webhook: webhook.secret)
    note(f"Its id is {webhook.id}. Keep the secret now. Events are posted while `tendrel serve` runs.")


@app.command("list")
def list_webhooks(data: Data = None, url: Url = None, form: Form = Format.TEXT) -> None:
    """List the webhooks, with the error of each one whose last delivery failed."""
    with library(data, url) as books:
        listed = books.webhooks()
    emit_table(
        listed,
        form,
        {
            "id": lambda webhook: webhook.id,
            "url": lambda webhook: webhook.url,
            "events": lambda webhook: ",".join(webhook.events),
            "labels": lambda webhook: ",".join(webhook.labels),
            "failures": lambda webhook: webhook.failures,
            "error": lambda webhook: webhook.error,
        },
    )
    if not listed:
        note("The library has no webhooks.")


@app.command()
def delete(
    webhook: Annotated[str, typer.Argument(metavar="ID", help="An id from `tendrel webhooks list`.")],
    data: Data = None,
    url: Url = None,
) -> None:
    """Stop posting to a webhook."""
    with library(data, url) as books:
        books.delete_webhook(webhook)
    note(f"Deleted the webhook {webhook}.")
