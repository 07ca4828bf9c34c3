import pytest

from picsift.analysis.concepts import concept_prompts, concepts
from picsift.analysis.prompts import TEMPLATES, prompts_for
from picsift.analysis.relevance import match_prompts
from picsift.errors import InputError


@pytest.mark.parametrize("name", ["dog", "St. Bernard", "salt, pepper", "Hund", "柴犬", "{0} %s"])
def test_a_bare_name_goes_into_every_template(name):
    assert prompts_for(name, ["a {} here", "{x} {}"]) == [f"a {name} here", f"{{x}} {name}"]
    assert len(set(prompts_for(name))) == len(TEMPLATES)


@pytest.mark.parametrize(
    "sentence",
    ["a dog runs along the beach", "Photo of cats", "Es regnet.", "一只小狗在海滩上追着球跑"],
)
def test_a_sentence_stays_as_it_is(sentence):
    assert prompts_for(sentence) == match_prompts(sentence) == [sentence]


def test_stray_spaces_change_nothing():
    assert prompts_for("\tred\u00a0 fox \r") == prompts_for("red fox")


def test_a_template_without_a_place_for_the_label_is_refused():
    with pytest.raises(InputError, match="needs"):
        prompts_for("dog", ["a photo"])


def test_concepts_are_distinct_names_worded_as_queries_are():
    names = concepts()
    assert len(set(names)) == len(names) > 1000
    assert all(name == name.strip().lower() and "#" not in name for name in names)
    assert [[prompt] for prompt in concept_prompts()] == [match_prompts(name) for name in names]
