import json
from datetime import datetime

from picsift import Filter
from tests.photos.samples import xmp
from tests.pictures import write_photo, write_photos


def test_sidecars_are_read_and_read_again_when_they_change(library, folder):
    write_photos(folder, 5)
    sidecar = folder / "p3.jpg.supplemental-metadata.json"
    record = {"photoTakenTime": {"timestamp": "1258375918"}, "description": "Quillfeather"}
    sidecar.write_text(json.dumps(record | {"geoData": {"latitude": 48.86, "longitude": 2.29}}))
    library.index(folder)
    hit = library.search("quillfeather")[0]
    assert (hit.path.name, hit.worded) == ("p3.jpg", "caption")
    assert hit.photo.taken_at == datetime(2009, 11, 16, 13, 51, 58)  # on the clocks of Paris
    assert hit.photo.place.endswith("Paris, Île-de-France, France")

    (folder / "p3.xmp").write_bytes(xmp('exif:DateTimeOriginal="1987-08-15"'))
    assert library.index(folder, quick=True).unchanged == 5
    assert [h.path.name for h in library.search("cat", where=Filter(until="1987"))] == ["p3.jpg"]
    revision = library.revision()
    library.index(folder)
    assert library.revision() == revision

    sidecar.unlink()
    (folder / "p3.xmp").unlink()
    library.index(folder / "p3.jpg")
    assert (library.photo(hit.photo.id).taken_at, library.choices("place")) == (None, [])
    assert not any(each.worded for each in library.search("quillfeather"))


def test_a_copy_with_a_sidecar_speaks_for_the_photo(library, folder):
    write_photo(folder / "album" / "a.jpg", 1)
    library.index(folder)
    write_photo(folder / "year" / "a.jpg", 1)
    (folder / "year" / "a.jpg.xmp").write_bytes(xmp('exif:DateTimeOriginal="1987-08-15"'))
    for scanned in (folder, folder / "album"):
        library.index(scanned)
        assert library.photos()[0].taken_at == datetime(1987, 8, 15)
