"""`picsift serve` and `picsift mcp`."""

import sys
from typing import Any

import click

from picsift.cli.options import model_options, qdrant_option, with_library
from picsift.cli.output import print_outcome
from picsift.library import Library


@click.command()
@click.argument("folders", nargs=-1)
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8501, or the next free one]")
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="0.0.0.0 lets in other computers that have the access token.  [default: 127.0.0.1]",
)
@click.option("--no-browser", is_flag=True, help="Do not open the app.")
@with_library
def serve(
    library: Library,
    folders: tuple[str, ...],
    port: int | None,
    host: str,
    no_browser: bool,
    as_json: bool,
) -> None:
    """Open the app in your browser, and index FOLDERS in the background."""
    from picsift.api.app import routes
    from picsift.web.server import startup

    def announce(url: str) -> None:
        print_outcome({"url": url}, f"picsift is at {url} (Ctrl-C stops it)", as_json)
        sys.stdout.flush()

    startup.serve(
        library,
        folders,
        routes=routes,
        host=host,
        port=port,
        browser=not no_browser,
        announce=announce,
    )


@click.command()
@model_options
@qdrant_option
def mcp(library: str | None, **options: Any) -> None:
    """Let an assistant search the library: an MCP server on standard input and output.

    It changes nothing, and leaves out hidden photos. The assistant sees what it asks for.
    """
    from picsift.api.assistant import server

    with Library(library, **options) as opened:
        server(opened).run("stdio")
