"""Find candidates in the full-text index: names, folders, captions, OCR text and speech.

The model cannot see a code or a relative's name, so for such words the full-text hits rank first.
It can see a dog, so a full-text hit for "dog" only gets a bonus on the model's score.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from picsift.catalogue import Db
from picsift.catalogue.filters.facets import Filter
from picsift.catalogue.filters.places import NOWHERE
from picsift.catalogue.filters.selection import Selection
from picsift.catalogue.media import photos
from picsift.catalogue.search import word_search
from picsift.catalogue.search.word_search import ALL, OWN, WHOLE
from picsift.embedder import Embedder
from picsift.indexer.space import Space
from picsift.photos import kind_of
from picsift.search.query import Query
from picsift.text.concepts import is_visible, things
from picsift.text.folding import key
from picsift.text.lexicon import content_words, forms, word_set

_WRITING_PROMPTS = ('a screenshot of text that says "{}"', 'a document with the word "{}"')
# A caption with only some of the words is no evidence: "kurta" says nothing of "blue kurta".
_NOT_CAPTIONS = [column for column in ALL if column != "written"]
# Beside one of these, the other words are the document's text, as in "dishwasher receipt".
_DOCUMENTS = word_set(
    "receipt invoice bill screenshot document letter page note ticket sign menu label manual "
    "form card certificate poster warranty recipe email message text says saying"
)


@dataclass(frozen=True, kw_only=True)
class WordHits:
    """The photos that pass the filter and have the query's words, by the strength of the match."""

    # The file's name, a caption or a keyword equals the whole query.
    exact: set[int] = field(default_factory=set)
    # These have a code from the query, or all the words of a query that the model cannot see.
    leading: set[int] = field(default_factory=set)
    # These have the words that the model cannot see, and must still show the others.
    partial: set[int] = field(default_factory=set)
    # The caption has all the words.
    captioned: set[int] = field(default_factory=set)
    # These have all the words in any field, or a word that OCR may have misread.
    anywhere: set[int] = field(default_factory=set)
    # The words name a visible thing, but are found only in OCR text or speech.
    only_in_text: set[int] = field(default_factory=set)
    # The query is a file's whole name, so it says nothing of what a picture shows.
    is_file_name: bool = False

    @property
    def ids(self) -> set[int]:
        return self.exact | self.leading | self.partial | self.anywhere


def word_hits(db: Db, query: Query) -> WordHits:
    """Return the query's full-text hits."""
    if query.where is None:
        return WordHits()
    within = Selection(db, query.where).among
    named, outside = _outside_parsed_filters(db, query)
    text, words = query.words, content_words(query.words)
    if not words:
        return WordHits(exact=named, leading=outside)

    exact = word_search.named(db, text) | word_search.with_line(db, text, ["written"])
    anywhere = word_search.with_all(db, words, ALL)
    invisible, visible = _invisible_words(text, words), is_visible(text)
    leading = word_search.with_code(db, text, ALL) | (anywhere if invisible else set())
    partial = (
        word_search.with_all(db, invisible, _NOT_CAPTIONS) if len(invisible) < len(words) else set()
    )
    if len(words) == 1 and not (anywhere or visible):
        anywhere = word_search.misread(db, words[0])
    in_text = anywhere - word_search.with_all(db, words, OWN) if anywhere and not invisible else ()
    return WordHits(
        exact=within(exact) | named,
        leading=within(leading) | outside,
        partial=within(partial),
        captioned=within(word_search.with_all(db, words, ["written"])),
        anywhere=within(anywhere),
        only_in_text=within(in_text),
        is_file_name=bool(exact) and kind_of(text) != "other",
    )


def pictures_of_words(
    text: str, ids: Collection[int], images: Space, embedder: Embedder
) -> set[int]:
    """Return those of `ids` that show `text` written out, and not the thing that it names.

    The model can read, so a picture of the word "dog" also scores high for a dog.
    """
    if not ids:
        return set()
    prompts = [prompt.format(text) for prompt in ("a photo of {}", *_WRITING_PROMPTS)]
    found, vectors = images.vectors([*ids])
    best = (vectors @ embedder.embed_texts(prompts).T).argmax(axis=1)
    return {photo_id for photo_id, prompt in zip(found, best, strict=True) if prompt > 0}


def _invisible_words(text: str, words: list[str]) -> list[str]:
    """Return the words that name nothing that a picture shows, which only full text can find."""
    document_text = [word for word in words if not _DOCUMENTS.intersection(forms(key(word)))]
    if 0 < len(document_text) < len(words) and key(text) not in things():
        return document_text
    return [] if is_visible(text) else [word for word in words if not is_visible(word)]


def _outside_parsed_filters(db: Db, query: Query) -> tuple[set[int], set[int]]:
    """Return the full-text hits that fail the filters parsed from the text, like Reunion2019.jpg.

    The first set is those whose name is the whole query, and the second those with all its words.
    """
    where = query.where
    if not (where and query.words_with_filters):
        return set(), set()
    named = word_search.named(db, query.typed)
    words = content_words(query.words_with_filters)
    with_words = word_search.with_all(db, words, WHOLE) - named
    if where.place:  # a photo with a known place is not from another one of a similar name
        by_place = with_words - word_search.with_all(db, words, ["names", "folders", "written"])
        with_words -= by_place - Selection(db, Filter(place=NOWHERE)).among(by_place)
    if not query.words and (where.since or where.until):
        with_words -= photos.dates(db, [*with_words]).keys()  # IMG_2019 may be from any year
    ids = named | with_words
    outside = Selection(db, query.given).among(ids) - Selection(db, where).among(ids)
    return named & outside, with_words & outside
