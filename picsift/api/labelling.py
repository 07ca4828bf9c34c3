"""Routes that label photos, and that verify and identify what they show."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from picsift.api.parameters import Id, NoParameters, Paging, ParameterSet
from picsift.api.request_parsing import CurrentApp, Received, get_or_post, with_picture
from picsift.api.responses import ResponseModel, ResultList, ResultPage, page_of
from picsift.errors import InputError
from picsift.findings import Box
from picsift.library import FALSE_ACCEPTS, GROUPS, Threshold, Verification, parse_rate
from picsift.web.routes.queues import QUERIES, queued

router = APIRouter(prefix="/api", tags=["Labels and recognition"])


class ClassifyParameters(Paging):
    set_name: str = Field("", alias="set", description="A saved set, in place of the next four.")
    label: list[str] = Field([], description="A label to choose from.")
    template: list[str] = Field([], description="A sentence with {} for the label.")
    multi: bool = Field(False, description="Give every label that applies.")
    allow_none: bool = Field(False, description="Give no label where none fits.")


class LabelProbability(ResponseModel):
    label: str
    score: float


class LabelledRecord(ResponseModel):
    id: int | None = Field(description="Null for a picture that was sent, and so is `path`.")
    path: str | None
    label: str | None = Field(description="The best label, or null if none fits.")
    score: float = Field(description="The probability of that label.")
    labels: list[str] = Field(description="Every label that applies.")
    top: list[LabelProbability] = Field(description="The likeliest labels, applied or not.")
    confirmed: bool


@get_or_post(router, "/classify", ClassifyParameters, ResultPage[LabelledRecord])
@queued(QUERIES)
def classify(
    app: CurrentApp,
    sent: Annotated[Received[ClassifyParameters], with_picture(ClassifyParameters)],
) -> Any:
    """Label the picture in the body, which is not added, or else the library's files."""
    library, given = app.library, sent.parameters
    if not given.set_name:
        found = library.classify(
            given.label,
            sent.picture,
            templates=given.template,
            **given.model_dump(include={"multi", "allow_none", "limit", "offset"}),
        )
    elif given.label or given.template or given.multi or given.allow_none:
        raise InputError("A saved set has its own labels and options: give “set” alone.")
    elif sent.picture:
        found = library.label_with(given.set_name, sent.picture)
    else:
        found = library.labelled(given.set_name, limit=given.limit, offset=given.offset)
    return page_of(found, [_without_temporary_path(each.record()) for each in found])


class LabelSetRecord(ResponseModel):
    name: str
    labels: dict[str, int] = Field(description="Each label, with its number of photos.")


@router.get("/labels", response_model=ResultList[LabelSetRecord])
@queued(QUERIES)
def labels(app: CurrentApp, _: NoParameters) -> Any:
    """List the saved label sets."""
    results = []
    for saved in app.library.label_sets():
        counts = app.library.label_counts(saved.name).labels
        by_label = {label.name: counts.get(label.name, 0) for label in saved.labels}
        results.append({"name": saved.name, "labels": by_label})
    return {"results": results}


class _RecognitionParameters(ParameterSet):
    among: str = Field(GROUPS, alias="set", description="The set of enrolled groups.")
    false_accepts: str = Field(
        str(FALSE_ACCEPTS), description="The share of strangers that may pass, as 0.01 or 1%."
    )
    faces: bool = Field(False, description="Compare faces, with the named people as groups.")

    def options(self) -> dict[str, Any]:
        among = {} if self.faces else {"among": self.among}
        return {**among, "false_accepts": parse_rate(self.false_accepts)}


class VerifyParameters(_RecognitionParameters):
    photo: list[Id] = Field([], description="The ids of two photos, or of one beside a picture.")


@get_or_post(router, "/verify", VerifyParameters, Verification)
@queued(QUERIES)
def verify(
    app: CurrentApp,
    sent: Annotated[Received[VerifyParameters], with_picture(VerifyParameters)],
) -> Any:
    """Tell whether two photos show the same thing or person."""
    given = sent.parameters
    photos = [*given.photo, *filter(None, [sent.picture])]
    if len(photos) != 2:
        raise InputError("Give the ids of two photos as “photo”, or one and a picture as the body.")
    method: Any = app.library.verify_faces if given.faces else app.library.verify
    return method(*photos, **given.options())


class IdentifyParameters(Paging, _RecognitionParameters):
    pass


class IdentityRecord(ResponseModel):
    id: int | None = Field(description="Null for a picture that was sent, and so is `path`.")
    path: str | None
    box: Box | None = Field(description="Where the face is.")
    at: float | None = Field(description="The second at which a video shows the face.")
    group: str | None = Field(description="Who or what it is, or null for a stranger.")
    nearest: str
    score: float
    threshold: Threshold


@get_or_post(router, "/identify", IdentifyParameters, ResultPage[IdentityRecord])
@queued(QUERIES)
def identify(
    app: CurrentApp,
    sent: Annotated[Received[IdentifyParameters], with_picture(IdentifyParameters)],
) -> Any:
    """Name the enrolled group or person in the picture, or else in each of the library's files."""
    given = sent.parameters
    method: Any = app.library.identify_faces if given.faces else app.library.identify
    found = method(sent.picture, limit=given.limit, offset=given.offset, **given.options())
    records = [asdict(each) | {"path": str(each.path)} for each in found]
    return page_of(found, [*map(_without_temporary_path, records)])


def _without_temporary_path(record: dict[str, Any]) -> dict[str, Any]:
    return record | {"path": None} if record["id"] is None else record
