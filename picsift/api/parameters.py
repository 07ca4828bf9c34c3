"""The parameters that several routes share. Their types do the validation.

The same Pydantic model reads a query string, a JSON body and a form.
"""

from typing import Annotated, Any, get_origin

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field, create_model, field_validator, model_validator

from picsift.catalogue.filters.facet_kinds import Facet
from picsift.library import FACETS, Filter, Search
from picsift.store.queries import MAX_TEXT_CHARACTERS, checked_box

Id = Annotated[int, Field(ge=0, lt=2**53)]
Limit = Annotated[int, Field(ge=1, le=10_000, description="How many results to give.")]
Offset = Annotated[int, Field(ge=0, lt=10**15, description="How many results to skip.")]


class ParameterSet(BaseModel):
    """The base of all parameter models. It refuses an unknown parameter."""

    model_config = ConfigDict(
        extra="forbid", coerce_numbers_to_str=True, str_max_length=MAX_TEXT_CHARACTERS
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Drop blank values, and wrap a single value where a list is expected."""
        if not isinstance(given, dict):
            return given
        lists, kept = cls.list_names(), {}
        for name, value in given.items():
            if name in lists:
                values = value if isinstance(value, list) else [value]
                value = [each for each in values if not is_blank(each)]
            if not is_blank(value):
                kept[name] = value
        return kept

    @classmethod
    def list_names(cls) -> set[str]:
        """Return the names of the parameters that can be repeated."""
        fields = cls.model_fields.items()
        return {f.alias or name for name, f in fields if get_origin(f.annotation) is list}


# FastAPI ignores the query string of a route that declares no model for it.
NoParameters = Annotated[ParameterSet, Query()]


def is_blank(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def filter_model(name: str, *, without: str = "") -> Any:
    """Return a model with a field for each filter, so that a new filter needs no work here."""
    fields: dict[str, Any] = {
        key: (list[str], Field([], description=_described(facet)))
        for key, facet in FACETS.items()
        if key != without
    }
    return create_model(name, __base__=ParameterSet, **fields)


def _described(facet: Facet) -> str:
    """Return a filter's help, with the form of its value where that is more than one word."""
    return facet.help if facet.metavar.isalpha() else f"{facet.help} Its form is {facet.metavar}."


_Facets: Any = filter_model("Facets")


class FilterParameters(_Facets):
    missing: bool = Field(False, description="Include photos whose files are missing.")

    def where(self) -> Filter:
        return Filter(**{name: getattr(self, name) for name in FACETS}, missing=self.missing)


class _Terms(ParameterSet):
    q: str = Field("", description="The words to look for.")
    avoid: str = Field("", alias="not", description="Leave out photos that show this.")
    like: list[Id] = Field([], description="The id of a photo to resemble.")
    unlike: list[Id] = Field([], description="The id of a photo to differ from.")
    crop: str = Field(
        "", description="L,T,R,B as fractions: search by that part of the one picture or `like`."
    )
    right: list[Id] = Field([], description="The id of a photo that does match.")
    wrong: list[Id] = Field([], description="The id of a photo that does not match.")

    @field_validator("crop", mode="before")
    @classmethod
    def _box_as_text(cls, crop: Any) -> Any:
        """Let a JSON body pass on a result's `box` as it is."""
        return ",".join(map(str, crop)) if isinstance(crop, list) else crop


class SearchTerms(FilterParameters, _Terms):
    """What to search for. The order of the bases puts the terms before the filters."""

    def search(self) -> Search:
        return Search(
            text=self.q,
            avoid=self.avoid,
            like=tuple(self.like),
            unlike=tuple(self.unlike),
            crop=checked_box(self.crop) if self.crop else None,
            right=tuple(self.right),
            wrong=tuple(self.wrong),
            where=self.where(),
        )


class Paging(ParameterSet):
    limit: Limit = 100
    offset: Offset = 0
