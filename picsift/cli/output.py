"""Results go to standard output; progress and notes go to standard error."""

import dataclasses
import json
import os
import re
import sys
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import click

from picsift.store.results import Results

# Names and labels must not reach a terminal as escape sequences or as extra lines.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def _escape_controls(text: str) -> str:
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def line(text: str = "") -> None:
    print(_escape_controls(text))


def note(text: str) -> None:
    print(_escape_controls(text), file=sys.stderr)


def notes(texts: Iterable[str]) -> None:
    for text in texts:
        note(text)


def print_json(document: object) -> None:
    """Print JSON, with dataclasses as objects, and paths and times as strings."""
    print(json.dumps(document, default=_encoded))


def print_outcome(document: object, message: str, as_json: bool) -> None:
    """Print `document` with --json, and otherwise `message`."""
    if as_json:
        print_json(document)
    else:
        line(message)


def print_written(written: Results[Path], message: str, as_json: bool) -> None:
    """Print the outcome of an export. Its notes name what was not written, which is a failure."""
    notes(written.notes)
    print_outcome(written, message, as_json)
    if written.notes:
        raise click.exceptions.Exit(1)


def _encoded(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime):
        return value.isoformat()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"{type(value).__name__} has no JSON form")
