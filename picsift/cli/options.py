"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from picsift.library import Filter, Library

Command = Callable[..., Any]

library_option = click.option(
    "--library", metavar="DIR", help="The library's folder.  [default: $PICSIFT_LIBRARY]"
)
model_option = click.option(
    "--model", metavar="NAME_OR_FOLDER", help="Use this model and not the library's own."
)
exact_option = click.option("--exact", is_flag=True, help="Embed in fp32: slower, and unrounded.")
qdrant_option = click.option(
    "--qdrant", metavar="URL", envvar="PICSIFT_QDRANT", help="Search on this Qdrant server."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def with_library(command: Command) -> Command:
    """Adds the options that open a library, and --json. The command gets the open library first."""

    @functools.wraps(command)
    def opened(
        library: str | None, model: str | None, exact: bool, qdrant: str | None, **options: Any
    ) -> Any:
        with Library(library, model=model, exact=exact, qdrant=qdrant) as open_library:
            return command(open_library, **options)

    return library_option(model_option(exact_option(qdrant_option(json_option(opened)))))


def with_filter(command: Command) -> Command:
    """Adds the options that narrow down the photos. The command gets them as `where`."""

    @click.option("--folder", metavar="DIR", help="Only photos in this folder.")
    @click.option("--since", metavar="DATE", help="Only photos from this year, month or day on.")
    @click.option("--until", metavar="DATE", help="Only photos up to the end of this one.")
    @click.option("--label", metavar="TEXT", help="Only photos with this saved label.")
    @click.option("--orientation", type=click.Choice(["landscape", "portrait", "square"], False))
    @functools.wraps(command)
    def filtered(*arguments: Any, **options: Any) -> Any:
        names = ("folder", "since", "until", "label", "orientation", "missing")
        where = Filter(**{name: options.pop(name) for name in names if name in options})
        return command(*arguments, where=where, **options)

    return filtered
