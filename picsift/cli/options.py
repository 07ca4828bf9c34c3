"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from picsift.library import FACETS, Filter, Library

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


def model_options(command: Command) -> Command:
    """Add --library, --model and --exact, for a command that opens the library itself."""
    return library_option(model_option(exact_option(command)))


def with_library(command: Command) -> Command:
    """Add the options that open a library, and --json. The command gets the open library first."""

    @functools.wraps(command)
    def opened(
        library: str | None, model: str | None, exact: bool, qdrant: str | None, **options: Any
    ) -> Any:
        with Library(library, model=model, exact=exact, qdrant=qdrant) as open_library:
            return command(open_library, **options)

    return model_options(qdrant_option(json_option(opened)))


def with_filter(command: Command) -> Command:
    """Add the filter options. The command gets them as `where`."""

    @functools.wraps(command)
    def filtered(*arguments: Any, **options: Any) -> Any:
        given = {name: options.pop(name) for name in (*FACETS, "missing") if name in options}
        return command(*arguments, where=Filter(**given), **options)

    for name, facet in reversed(FACETS.items()):
        click.option(f"--{name}", multiple=True, metavar=facet.metavar, help=facet.help)(filtered)
    return filtered
