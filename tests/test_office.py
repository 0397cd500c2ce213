import subprocess

from catalog.access import credentials
from tests.office import COMMAND


def test_searching_the_files_keeps_the_open_catalogs_locks(office):
    credentials.issue(office.catalog, "key", "acme", "ana")
    office.write(".ragtrail/planted", b"\xff" + "a WOMBAT 年假".encode())
    assert office.files_holding("Wombat", "年假", "Marmot") == [("planted", "Wombat"), ("planted", "年假")]
    subprocess.run([COMMAND, "status"], env=office.environment, capture_output=True, check=True)
    assert office.catalog.embedded == (office.home / ".ragtrail/catalog.db-wal").exists()
