import io
import zipfile

from picsift.library import Search
from tests.pictures import write_photos


def names(response):
    return sorted(zipfile.ZipFile(io.BytesIO(response.content)).namelist())


def test_photos_are_downloaded_by_id_by_filter_or_as_an_album(client, library, folder):
    write_photos(folder, 2)
    write_photos(folder / "inner", 1, first=2)
    library.index(folder)
    library.save_search("all", Search())
    last = library.photos()[-1].id
    assert names(client.get(f"/api/download?photo={last}&places=false")) == ["p1.jpg"]
    assert names(client.get("/api/download", params={"folder": folder / "inner"})) == ["p2.jpg"]
    assert len(names(client.get("/api/download?album=all"))) == 3
    assert client.get("/api/download?photo=999").status_code == 400
    assert client.get("/page/downloads/unknown").status_code == 404


def test_an_uploaded_table_replaces_its_earlier_version(client, library, folder, indexed):
    write_photos(folder, 1)
    library.index(folder)
    for code in ("A-1", "B-2"):
        client.post("/api/upload?name=stock.csv", content=f"SKU,Photo\n{code},p0.jpg")
        indexed()
        assert library.photos()[0].columns["SKU"] == code
    refusal = client.post("/api/upload?name=stock.csv", content="Monday,Tuesday\n1,2").json()
    assert refusal["error"].startswith("“stock.csv” has no photo column")
    assert library.photos()[0].columns["SKU"] == "B-2"


def test_classify_takes_a_saved_set(client, library, folder):
    [photo, _] = write_photos(folder, 2)
    library.index(folder)
    library.save_labels("pets", ["cat", "dog"])
    library.confirm("pets", [photo], "dog")
    first = client.get("/api/classify?set=pets").json()["results"][0]
    assert (first["path"], first["label"], first["confirmed"]) == (str(photo), "dog", True)
    [sent] = client.post("/api/classify?set=pets", content=photo.read_bytes()).json()["results"]
    assert (sent["path"], sent["label"]) == (None, "dog")
    assert client.get("/api/classify?set=pets&label=cat").status_code == 400
