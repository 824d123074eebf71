"""Storage, download and import in Firefox, which keeps a local file's storage by its path and saves in its own way."""

import shutil
import socket

import pytest

from annotation.batches import write_batches
from tests.annotation.desk import CLAIMS, N, S
from tests.support import rows, wait_for

pytestmark = pytest.mark.slow
ENTER = "\ue007"  # WebDriver's code for it


@pytest.fixture
def firefox(tmp_path):
    from marionette_driver.marionette import Marionette

    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path / "downloads")}
    prefs["browser.download.alwaysOpenPanel"] = False
    (tmp_path / "downloads").mkdir()
    driver = Marionette(bin=program, port=port, headless=True, prefs=prefs, gecko_log=str(tmp_path / "firefox.log"))
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


def test_work_is_kept_saved_and_opened_elsewhere(firefox, desk, tmp_path):
    write_batches(tmp_path / "here", CLAIMS, desk.retriever, 50)
    shutil.copytree(tmp_path / "here", tmp_path / "elsewhere")

    def part(name):
        return firefox.find_element("id", name)

    def visit(folder):
        firefox.navigate((tmp_path / folder / "batch-001.html").as_uri())
        part("name").send_keys("Zoë" + ENTER)

    def press(keys):
        firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()

    def save(name):
        part("save").click()
        wait_for(lambda: (path := tmp_path / "downloads" / "batch-001-Zoë.jsonl").exists() and path.stat().st_size)
        return (tmp_path / "downloads" / "batch-001-Zoë.jsonl").rename(tmp_path / name)

    visit("here")
    press("1sn" + "mlater" + ENTER)
    visit("here")
    assert "Claim 3 of 4 · 2 labelled" in part("progress").text
    first = save("first.jsonl")
    assert [(row["label"], row["note"]) for row in rows(first)] == [(S, ""), (N, ""), (None, "later")]

    visit("elsewhere")
    assert "0 labelled" in part("progress").text
    firefox.execute_script("document.getElementById('file').hidden = false")  # the driver types only into what shows
    part("file").send_keys(str(first))
    wait_for(lambda: "Took 3 answers" in part("status").text)
    part("clear").click()
    desk.collect(save("second.jsonl"), first)
    assert list(desk.settled().values()) == [N]
