import pytest

from data.errors import UserError
from data.files.titles import read_titles

WIKI = "# Washington, D.C.\nA city.\n# Café (band)\nA band.\n# Oslo\nA city."


@pytest.mark.parametrize(
    "listed",
    [
        "Washington, D.C.\nCafé (band)\n".encode(),
        'Title;\r\n"Washington, D.C.";\r\n;\r\nCAFé (BAND);\r\n'.encode("utf-8-sig"),
        "My list\n\narticles\nCafé_-LRB-band-RRB-\n washington, d.c. \nCafé (band)".encode("utf-16"),
        b"https://en.wikipedia.org/wiki/Caf%C3%A9_(band)\rWashington,_D.C.",
    ],
    ids=range(4),
)
def test_a_list_as_people_save_it(wiki, tmp_path, listed):
    (tmp_path / "titles.txt").write_bytes(listed)
    assert read_titles(tmp_path / "titles.txt", wiki(WIKI)) == ["Café_-LRB-band-RRB-", "Washington,_D.C."]


@pytest.mark.parametrize(("listed", "message"), [("Oslo\n\nBergen\n", "line 3: .*'Bergen'"), ("\n", "is empty")])
def test_no_title_is_dropped_in_silence(wiki, tmp_path, listed, message):
    (tmp_path / "titles.txt").write_text(listed)
    with pytest.raises(UserError, match=message):
        read_titles(tmp_path / "titles.txt", wiki(WIKI))
