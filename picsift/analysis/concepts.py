"""The bank of everyday concepts that queries compete with and clusters are named from."""

from importlib.resources import files

from picsift.analysis.relevance import match_prompts


def concepts() -> list[str]:
    """The concepts' names, in a fixed order."""
    lines = files("picsift.analysis").joinpath("concepts.txt").read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def concept_prompts() -> list[str]:
    """One text for each concept, worded as a query is so that neither has an advantage."""
    return [match_prompts(concept)[0] for concept in concepts()]
