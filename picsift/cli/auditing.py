"""`picsift audit`."""

from typing import TYPE_CHECKING, Any

import click

from picsift.cli.options import json_option, model_options
from picsift.cli.output import line, note, notes, print_json
from picsift.cli.progress_bar import progress_bar
from picsift.cli.training import with_data
from picsift.library import Library
from picsift.wording import counted

if TYPE_CHECKING:
    from picsift.finetune import Audit, Data

PAGE = "picsift-audit.html"
_LISTED = 5  # of each kind


@click.command()
@click.option(
    "--out", metavar="FILE", help=f"The page of pictures.  [default: {PAGE}; with --json, none]"
)
@with_data
@model_options
@json_option
def audit(
    data: "Data", out: str | None, library: str | None, as_json: bool, **options: Any
) -> None:
    """Look for wrong labels and captions, strangers, and leaks between splits in DATA.

    DATA is anything that finetune takes, such as folders like train/LABEL and test/LABEL, a table,
    or labels:SET for what was confirmed in that set. Nothing in it is changed.
    """
    from picsift.finetune.auditing.results import page_path

    page = page_path(out or PAGE) if out or not as_json else None
    with Library(library, **options) as opened, progress_bar() as progress:
        result = opened.audit(data, progress=progress)
    notes(result.notes)
    if as_json:
        print_json(result.as_json())
    else:
        _print_audit(result)
    if page:
        note(f"With pictures: {result.save(page)}")


def _print_audit(result: "Audit") -> None:
    line(f"Checked {counted(result.photos, 'photo')}.")
    if result.accuracy is not None:
        _print_list(
            f"From the labels' names alone, the model gets {result.accuracy:.1%} right.",
            [
                f"{c.label} taken for {c.taken_for}: {c.photos:,}"
                for c in result.confusions[:_LISTED]
            ],
        )
        _print_list(
            f"Labels that may be wrong: {len(result.mislabelled):,}",
            [f"{e.path}: {e.label}, perhaps {e.suggested}" for e in result.mislabelled],
        )
    if result.captions:
        _print_list(
            f"Captions that may be wrong: {len(result.miscaptioned):,}",
            [f"{each.path}: {each.caption}" for each in result.miscaptioned],
        )
    _print_list(
        f"Photos that may not belong: {len(result.outliers):,}",
        [each.path for each in result.outliers],
    )
    if len(result.splits) > 1:
        _print_list(
            f"Pictures in more than one split: {len(result.leaks):,}",
            [", ".join(map("{} ({})".format, each.paths, each.splits)) for each in result.leaks],
        )
    if result.skipped:
        _print_list(
            f"Rows that could not be checked: {len(result.skipped):,}",
            [": ".join(filter(None, (e.where, e.path, e.reason))) for e in result.skipped],
        )


def _print_list(title: str, lines: list[str]) -> None:
    line()
    line(title)
    for text in lines[:_LISTED]:
        line(f"  {text}")
    if len(lines) > _LISTED:
        line(f"  and {len(lines) - _LISTED:,} more")
