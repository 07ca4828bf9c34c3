import pytest

from picsift.tables import LocatedTable, TableReading

OLDER = "Handle,Title,Option1 Value,Variant SKU,Image Src,Image Alt Text,Variant Image"
NEWER = "URL handle,Title,Option1 value,SKU,Product image URL,Image alt text,Variant image URL"
ROWS = """
sock,Sock,Red,SK-RED,side.jpg,From the side,red.jpg
sock,,Blue,SK-BLUE,red.jpg,,blue.jpg
sock,,Green,SK-GREEN,blue.jpg,,
belt,Belt,Default Title,BT-1,belt.jpg,,
belt,,,,buckle.jpg,The buckle,
"""


@pytest.mark.parametrize("header", [OLDER, NEWER])
def test_a_variant_s_columns_go_to_the_photo_that_shows_it(tmp_path, header):
    names = ("side", "red", "blue", "belt", "buckle")
    for name in names:
        (tmp_path / f"{name}.jpg").touch()
    (tmp_path / "products.csv").write_text(header + ROWS)
    details = LocatedTable.at(tmp_path / "products.csv", TableReading()).details()
    _, title, option, sku, _, alt, _ = header.split(",")

    def column(name):
        return [details[str(tmp_path / f"{each}.jpg")].cells.get(name) for each in names]

    assert column(sku) == [["SK-GREEN"], ["SK-RED"], ["SK-BLUE"], ["BT-1"], ["BT-1"]]
    assert column(option)[:3] == [["Green"], ["Red"], ["Blue"]]
    assert column(title) == [["Sock"]] * 3 + [["Belt"]] * 2
    assert column(alt) == [["From the side"], None, None, None, ["The buckle"]]
