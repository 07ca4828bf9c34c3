import pytest
from PIL import Image

from picsift.exports.sidecars import write_keywords
from picsift.exports.xmp_document import XmpDocument
from picsift.photos.metadata.xmp import NAMESPACES

FLAT, LIGHTROOM, DIGIKAM = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"


def packet(lists):
    names = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    body = "".join(
        f"<{name}><rdf:Bag><rdf:li>{'</rdf:li><rdf:li>'.join(texts)}</rdf:li></rdf:Bag></{name}>"
        for name, texts in lists.items()
    )
    return f'<rdf:RDF {names}><rdf:Description rdf:about="">{body}</rdf:Description></rdf:RDF>'


def lists(path):
    xmp = XmpDocument(path.read_bytes())
    return {name: xmp.texts(name) for name in (FLAT, LIGHTROOM, DIGIKAM) if xmp.texts(name)}


@pytest.fixture
def photo(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg")
    return tmp_path / "a.jpg"


def test_a_label_joins_every_list_and_leaves_them_when_corrected(photo):
    theirs = {FLAT: ["Oslo"], LIGHTROOM: ["Places|Oslo"], DIGIKAM: ["Places/Oslo"]}
    photo.with_suffix(".jpg.xmp").write_text(packet(theirs))
    [sidecar] = write_keywords({photo: ["cat", "Oslo"]}, "set")
    assert lists(sidecar) == {name: [*texts, "cat"] for name, texts in theirs.items()}
    write_keywords({photo: []}, "set")
    assert lists(sidecar) == theirs


def test_a_new_list_hides_none_of_the_photos_own_keywords(photo):
    Image.new("RGB", (8, 8)).save(photo, xmp=packet({FLAT: ["Oslo"]}).encode())
    [sidecar] = write_keywords({photo: ["cat"]}, "set")
    assert lists(sidecar) == {FLAT: ["Oslo", "cat"], LIGHTROOM: ["Oslo", "cat"]}


def test_a_keyword_stays_while_another_set_gives_it(photo):
    write_keywords({photo: ["cat"]}, "one")
    write_keywords({photo: ["cat"]}, "other")
    [sidecar] = write_keywords({photo: []}, "one")
    assert lists(sidecar) == {FLAT: ["cat"], LIGHTROOM: ["cat"]}
    write_keywords({photo: []}, "other")
    assert lists(sidecar) == {}


def test_a_raw_file_gets_lightrooms_name_as_well_as_darktables_that_exists(tmp_path):
    raws = [tmp_path / "a.CR2", tmp_path / "b.nef"]
    for raw in raws:
        raw.touch()
    (tmp_path / "b.nef.xmp").write_text(packet({FLAT: ["Oslo"]}))
    written = write_keywords(dict.fromkeys(raws, ("cat",)), "set")
    assert [path.name for path in written] == ["a.xmp", "b.nef.xmp", "b.xmp"]
    assert all("cat" in lists(path)[LIGHTROOM] for path in written)


def test_an_apple_photos_library_is_never_written_to(tmp_path):
    (folder := tmp_path / "Photos.photoslibrary/originals").mkdir(parents=True)
    (folder / "a.jpg").touch()
    written = write_keywords({folder / "a.jpg": ["cat"]}, "set")
    assert (written, len(written.notes), len(list(folder.iterdir()))) == ([], 1, 1)
