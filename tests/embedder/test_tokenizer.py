import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from picsift.embedder.open_clip_backend import load_tokenizer
from picsift.embedder.tuned.tokenizer import QuickTokenizer
from picsift.embedder.tuned.vocabulary import write_vocabulary
from tests.tiny_model import WORDS

AWKWARD = ["<eos>", "<end_of_text>", "&amp;lt;", "Ã©", "▁", "_", "'s", "İ", "ß", "\0", "\n", "42"]
# Regular-expression engines differ on whether the very newest characters are letters.
LETTERS = st.characters(exclude_categories=["Cn", "Cs"])
TEXTS = st.lists(
    st.sampled_from([" ", " ", *WORDS.split(), *AWKWARD]) | st.text(LETTERS, max_size=4),
    max_size=30,
).map("".join)


@pytest.fixture(scope="module", params=["tiny_model", "openai_style_model"])
def tokenizers(request, tmp_path_factory):
    original = load_tokenizer(request.getfixturevalue(request.param))
    folder = tmp_path_factory.mktemp("100% odd #name")
    rules = write_vocabulary(original, folder)
    assert rules["indexed"] == (request.param == "tiny_model")
    return original, QuickTokenizer(folder, rules)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(text=TEXTS)
@example(text="a red cat " * 2000)
def test_ids_equal_open_clips(tokenizers, text):
    original, quick = tokenizers
    assert quick.ids(text) == original([text])[0].tolist()
