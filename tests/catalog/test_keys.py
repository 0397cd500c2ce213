"""Where the key is looked for."""

from catalog.keys import key_file


def test_the_usual_key_file_follows_a_change_of_home(tmp_path, monkeypatch):
    for name in ("RAGTRAIL_KEY_FILE", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for home in (tmp_path / "ana", tmp_path / "bo"):
        monkeypatch.setenv("HOME", str(home))
        assert key_file().is_relative_to(home)
