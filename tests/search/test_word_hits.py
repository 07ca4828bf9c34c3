"""How photos that have a query's words rank, and count, beside those that show it."""

import shutil
from contextlib import closing

import pytest
from PIL import Image, ImageDraw, ImageFont

from picsift import Filter, Library
from picsift.catalogue import Catalogue
from picsift.catalogue.indexing import stored_findings
from picsift.catalogue.search import words
from picsift.embedder.shipped_texts import shipped_texts
from picsift.embedder.text_cache import TextCache
from picsift.extractors.text_likelihood import PROMPTS
from picsift.findings import Words, WordSource
from picsift.maths.concept_bank import bank_texts
from tests.pictures import write_photo, write_photos
from tests.videos import write_video


def catalogue_of(library):
    return closing(Catalogue(library.folder / "catalogue.sqlite"))


def give_words(library, found):
    """As a later pass would, by each file's name."""
    ids = {photo.path.name: photo.id for photo in library.photos()}
    with catalogue_of(library) as catalogue, catalogue.writing() as db:
        for name, lines in found.items():
            stored_findings.store(db, ids[name], {"test": lines})
            words.refresh(db, [ids[name]])


def test_a_rare_word_leads_and_says_where_it_stands(library, folder):
    write_photos(folder, 30)
    library.index(folder, quick=True)
    box = (0.25, 0.5, 0.75, 0.625)
    text = [Words("text", "Thank you", box=(0, 0, 1, 0.1)), Words("text", "Ref XK-4471", box=box)]
    speech = [Words("speech", "Hello", at=1.0), Words("speech", "We are in Kestrelby", at=7.5)]
    give_words(library, {"p3.jpg": text, "p4.jpg": speech})
    give_words(library, {"p6.jpg": [Words("text", "WEXCOMDE")]})

    def first(query, **options):
        hit = library.search(query, **options)[0]
        return hit.path.name, hit.worded, hit.box, hit.at

    assert first("xk4471") == first("xk4471", matches=True) == ("p3.jpg", "text", box, None)
    assert first("kestrelby") == ("p4.jpg", "speech", None, 7.5)
    assert first("wexcombe")[:2] == ("p6.jpg", "text")


def test_word_hits_are_not_cut_before_filters_or_between_pages(library, folder):
    write_photo(folder / "a" / "p.jpg", 0)
    write_photos(folder / "b", 5, first=1)
    library.index(folder, quick=True)
    with (
        catalogue_of(library) as catalogue,
        catalogue.writing() as db,
    ):  # better hits, which the filter leaves out
        rows = [(n, "kestrelby") for n in range(100, 3100)]
        db.executemany("INSERT INTO words (rowid, written) VALUES (?, ?)", rows)
    long = [Words("keyword", "a long day out at Kestrelby", WordSource.CAPTION)]
    give_words(library, {f"p{n}.jpg": long for n in (1, 2, 3)})
    where = Filter(folder=folder / "b")
    whole = library.search("kestrelby", where=where)
    assert [hit.worded for hit in whole] == ["caption"] * 3 + [None] * 2
    assert [
        library.search("kestrelby", where=where, limit=1, offset=n)[0] for n in range(5)
    ] == whole


def write_page(path, *lines, size=40):
    page = Image.new("RGB", (640, 480), "white")
    ImageDraw.Draw(page).text((40, 60), "\n".join(lines), "black", ImageFont.load_default(size))
    page.save(path)


@pytest.fixture(scope="module")
def seeing(tmp_path_factory, sample_photos):
    """With the default model, which reads as well as sees."""
    folder = shutil.copytree(sample_photos, tmp_path_factory.mktemp("seeing") / "photos")
    write_page(folder / "word.png", "cat", size=220)
    write_page(folder / "till.png", "ELECTRO MART", "Dishwasher 499.00", "TOTAL 499.00", "Cash")
    with Library(folder.parent / "library") as library:
        library.index(folder)
        yield library


def test_a_screenshot_that_says_cat_neither_outranks_the_cat_nor_counts_as_one(seeing):
    assert [hit.path.name for hit in seeing.search("cat", matches=True)] == ["b.png"]
    ranked = [(hit.path.name, hit.worded) for hit in seeing.search("cat")]
    assert ranked[0] == ("b.png", None)
    assert ("word.png", "text") in ranked[:3]


def test_a_word_in_another_sense_comes_after_the_photos_that_show_it(tmp_path, sample_photos):
    with Library(tmp_path / "library") as library:
        library.index(sample_photos, quick=True)
        alone = [hit.path.name for hit in library.search("cat")]
        give_words(
            library,
            {alone[-1]: [Words("title", "The cat flap is just out of sight", WordSource.CAPTION)]},
        )
        assert [hit.path.name for hit in library.search("cat")] == [
            alone[0],
            alone[-1],
            *alone[1:-1],
        ]
        assert [hit.path.name for hit in library.search("cat", matches=True)] == [
            "b.png",
            alone[-1],
        ]


def test_a_phrase_that_is_said_leads_the_photos_that_look_like_it(tmp_path, folder, sample_photos):
    for number in range(3):
        Image.open(sample_photos / "b.png").rotate(4 * number).save(folder / f"{number}.png")
    write_video(folder / "talk.mp4", [("green", 9)])
    with Library(tmp_path / "library") as library:
        library.index(folder, quick=True)
        give_words(library, {"talk.mp4": [Words("speech", "What a lovely cat!", at=7.5)]})
        said, *seen = library.search("lovely cat", matches=True)
        assert (said.path.name, said.at, len(seen)) == ("talk.mp4", 7.5, 3)
        assert library.search("cat")[3].path.name == "talk.mp4"


def test_a_first_search_for_a_word_that_a_photo_has_embeds_no_bank(seeing, monkeypatch):
    monkeypatch.setattr(TextCache, "get", lambda self, texts: {})
    steps = []
    with Library(seeing.folder) as fresh:
        assert fresh.search("cat", progress=steps.append)[0].path.name == "b.png"
    assert [step for step in steps if step.unit == "texts"] == [], "run scripts/ship_bank.py"


def test_the_installed_bank_is_the_default_models_own(seeing):
    embedder, texts = seeing.embedder(), [*bank_texts()[::500], PROMPTS[0]]
    assert {*PROMPTS} <= shipped_texts(embedder.info.text_fingerprint).keys()
    assert (embedder.embed_concepts(texts) * embedder.embed_texts(texts)).sum(axis=1).min() > 0.99


def test_a_receipt_is_found_by_what_it_says(seeing):
    hit = seeing.search("dishwasher receipt", matches=True)[0]
    assert (hit.path.name, hit.worded) == ("till.png", "text")
    assert 0.15 < hit.box[1] < hit.box[3] < 0.35
