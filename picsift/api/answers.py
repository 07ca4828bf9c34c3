"""The shapes of the answers, for the API's description.

The values come from each result's own `record()`, which the command line and exports use too.
"""

from typing import Any, Generic, Literal, TypeVar

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field

from picsift.findings import Box
from picsift.library import Results

BINARY = {"type": "string", "format": "binary"}  # the JSON schema of a file

_Item = TypeVar("_Item")


class Answer(BaseModel):
    # A field that a result gains is passed on. A test fails until it is described here.
    model_config = ConfigDict(extra="allow", json_schema_serialization_defaults_required=True)


class ErrorAnswer(Answer):
    error: str = Field(description="One sentence, fit to show to a user.")


class ResultList(Answer, Generic[_Item]):
    results: list[_Item]


class ResultPage(Answer, Generic[_Item]):
    results: list[_Item]
    total: int | None = Field(description="How many there are on all pages, where that is known.")
    notes: list[str] = Field(description="What a user should know, such as that a typo was mended.")


def page_of(found: Results[Any], records: list[Any] | None = None) -> dict[str, Any]:
    """The values of a `ResultPage`. `records` replaces the results' own."""
    records = [each.record() for each in found] if records is None else records
    return {"results": records, "total": found.total, "notes": found.notes}


def binary_response(*media_types: str) -> dict[str, Any]:
    """Return the options of a route that responds with a file of one of these types."""
    content = {kind: {"schema": BINARY} for kind in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


class PhotoRecord(Answer):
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


class HitRecord(PhotoRecord):
    score: float = Field(description="The cosine with the query, or 0 if no model was asked.")
    worded: str | None = Field(description="Where it has the query's words, if those found it.")
    box: Box | None = Field(description="The part that fits: left, top, right and bottom, 0 to 1.")
    at: float | None = Field(description="The second at which a video fits best.")
    match: Literal["clear", "possible"] | None = Field(description="Set if matches were asked for.")
    moments: list[float] = Field(description="The other seconds at which a video fits.")
    thumbnail: str = Field(description="The address of its thumbnail.")


class LabelProbability(Answer):
    label: str
    score: float


class LabelledRecord(Answer):
    id: int | None = Field(description="Null for a picture that was sent, and so is `path`.")
    path: str | None
    label: str | None = Field(description="The best label, or null if none fits.")
    score: float = Field(description="The probability of that label.")
    labels: list[str] = Field(description="Every label that applies.")
    top: list[LabelProbability] = Field(description="The likeliest labels, applied or not.")
    confirmed: bool


class StepRecord(Answer):
    step: int | None = Field(description="What /api/undo takes. Null if nothing changed.")
    title: str
