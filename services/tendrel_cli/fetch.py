"""`tendrel fetch`: real texts from their publishers."""

import os
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from tendrel_cli.common import Data, Form, Url, Wait, given
from tendrel_cli.intake import DryRun, Intake, Replace
from tendrel_cli.output import Format, note
from tendrel_cli.progress import progress
from tendrel_cli.works import Passes, read_passes

app = typer.Typer()


class Canon(StrEnum):
    CBETA = "cbeta"
    KANGYUR = "kangyur"
    SUTTACENTRAL = "suttacentral"


@app.command()
def fetch(
    canon: Annotated[Canon, typer.Argument(case_sensitive=False, help="The canon to download from.")],
    works: Annotated[
        list[str], typer.Argument(metavar="WORK", help="A work's id, such as T1585, D71 or mn10.")
    ],
    passes: Passes = None,
    mirror: Annotated[
        str | None,
        typer.Option(envvar="TENDREL_MIRROR", metavar="URL", help="A mirror to use instead of GitHub."),
    ] = None,
    token: Annotated[
        str | None,
        typer.Option(
            envvar="TENDREL_GITHUB_TOKEN",
            help="A GitHub token, which raises its rate limit. Without a mirror, GITHUB_TOKEN serves too.",
        ),
    ] = None,
    dry_run: DryRun = False,
    replace: Replace = True,
    wait: Wait = True,
    data: Data = None,
    url: Url = None,
    form: Form = Format.TEXT,
) -> None:
    """Download works from CBETA, Esukhia or SuttaCentral, show their licence, and ingest them."""
    import httpx2

    from tendrel.formats.books import Delivery
    from tendrel.formats.publishers import CBETA, ESUKHIA, SUTTACENTRAL, Downloads

    fields = given(passes=None if passes is None else read_passes(passes))
    note({Canon.CBETA: CBETA, Canon.KANGYUR: ESUKHIA, Canon.SUTTACENTRAL: SUTTACENTRAL}[canon].licence)
    # GITHUB_TOKEN is often set for other programs, and is not meant for a mirror's eyes.
    token = token or (None if mirror else os.environ.get("GITHUB_TOKEN"))
    intake = Intake(data, url, form, wait, dry_run, replace)
    aliases = intake.has_aliases()
    with TemporaryDirectory(prefix="tendrel-") as folder, Delivery(aliases=aliases) as delivery:
        with httpx2.Client(timeout=60) as http, progress() as show:
            downloads = Downloads(http, Path(folder), mirror and mirror.rstrip("/"), show, token)
            find = getattr(downloads, canon)
            files = {name: own for work in works for name, own in find(work[:1].upper() + work[1:]).items()}
            delivery.read((file for own in files.values() for file in own), show, within=Path(folder))
        delivery.keep(files)
        intake.run(delivery, fields)
