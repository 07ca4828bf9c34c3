"""The response models that several routes share, from which the OpenAPI description is made.

The values come from each result's own `record()`, which the command line and exports use too.
"""

from typing import Any, Generic, Literal, TypeVar

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field

from picsift.library import Results

BINARY = {"type": "string", "format": "binary"}  # the JSON schema of a file

_Item = TypeVar("_Item")


class ResponseModel(BaseModel):
    # A field that a result gains is passed on. A test fails until it is described here.
    model_config = ConfigDict(extra="allow", json_schema_serialization_defaults_required=True)


class ErrorResponse(ResponseModel):
    error: str = Field(description="A message to show to a user.")


class ResultList(ResponseModel, Generic[_Item]):
    results: list[_Item]


class ResultPage(ResponseModel, Generic[_Item]):
    results: list[_Item]
    total: int | None = Field(description="How many there are on all pages, where that is known.")
    notes: list[str] = Field(description="What a user should know, such as a corrected typo.")


def page_of(found: Results[Any], records: list[Any] | None = None) -> dict[str, Any]:
    """Return `found` as a `ResultPage`. `records` replaces the results' own records."""
    records = [each.record() for each in found] if records is None else records
    return {"results": records, "total": found.total, "notes": found.notes}


def binary_response(*media_types: str) -> dict[str, Any]:
    """Return the options of a route that responds with a file of one of these types."""
    content = {kind: {"schema": BINARY} for kind in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


class PhotoRecord(ResponseModel):
    id: int = Field(description="Files with the same bytes are one photo, and share an id.")
    path: str
    width: int
    height: int
    taken_at: str | None = Field(description="Local time, such as 2024-06-01T10:30:00.")
    lat: float | None
    lon: float | None
    size: int = Field(description="The file's size in bytes.")
    missing: bool = Field(description="The file was not found.")
    digest: str = Field(description="A hash of the file's bytes.")
    kind: Literal["photo", "video"]
    duration: float | None = Field(description="A video's length in seconds.")
    place: str | None
    columns: dict[str, str] = Field(description="The photo's cells in your tables.")
    live: bool = Field(description="It is a Live Photo or a motion photo.")
    favourite: bool
    hidden: bool
