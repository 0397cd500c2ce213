"""One name means one set of weights, on every machine that shares a catalog."""

import json
import shutil
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from catalog.settings.models import Models
from inference import runtime
from inference.preparing import hub, revisions
from ragtrail.common.errors import UsageError
from tests import tiny_model

FIRST, SECOND = "a" * 40, "b" * 40


@pytest.fixture
def world(tmp_path, monkeypatch):
    """A stand-in for the hub with two commits of one model, which comes exported, and a way to change machines."""
    for commit, dimensions in ((FIRST, 8), (SECOND, 9)):
        (tmp_path / commit).mkdir()
        tiny_model.make(tmp_path / commit, dimensions)
        (tmp_path / commit / "model.safetensors").write_text(commit)

    def export(source, task, output, adapter):
        shutil.copytree(source, output, dirs_exist_ok=True)
        card = json.loads(Path(source, runtime.CARD).read_text()) | {"source": str(source)}
        Path(output, runtime.CARD).write_text(json.dumps(card))
        made.exports += 1

    def new_process(machine):
        monkeypatch.setenv("RAGTRAIL_MODELS", str(tmp_path / machine))
        monkeypatch.setattr(runtime, "_loaded", {})

    made = SimpleNamespace(main=FIRST, exports=0, new_process=new_process)
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda _, revision, **__: tmp_path / (revision or made.main)
    )
    monkeypatch.setattr(runtime, "_exporter", SimpleNamespace(export=export, at_hand=nullcontext))
    new_process("one")
    return made


def start(office, embedder):
    office.configure(models={"embedder": embedder})
    office.write("docs/a.md", "hotel limit 5")
    office.sync()
    office.write("docs/b.md", "leave rule 7")


@pytest.mark.parametrize("name", [Models().embedder, Models().english_embedder, Models().reranker, Models().names])
def test_the_hub_serves_each_default_model_at_its_pinned_commit(name):
    assert hub.download(name).name == revisions.split(name)[1]


def test_a_name_pins_a_commit_and_each_is_exported_once(world):
    names = [f"acme/model@{SECOND}", f"acme/model@{FIRST}"] * 2
    assert [runtime.Model(name, "embed").weights for name in names] == [SECOND, FIRST] * 2
    assert world.exports == 2
    with pytest.raises(UsageError, match="full commit"):
        runtime.load("acme/model@main", "embed")


@pytest.mark.parametrize("has_the_newer_one", [False, True])
def test_a_second_worker_takes_the_recorded_commit_although_the_hub_has_moved_on(office, world, has_the_newer_one):
    start(office, "acme/model")
    world.main = SECOND
    world.new_process("two")
    if has_the_newer_one:
        assert runtime.load("acme/model", "embed").weights == SECOND
    assert office.sync()["chunks_embedded"] == 1
    assert office.found("leave rule 7")[0] == "docs/b.md"
    assert office.json("verify")["ok"]


@pytest.mark.parametrize("machine", ["one", "two"])
def test_other_weights_in_the_same_folder_are_refused_until_the_old_ones_are_back(office, world, tmp_path, machine):
    folder = shutil.copytree(tmp_path / FIRST, tmp_path / "model")
    start(office, str(folder))
    shutil.copytree(tmp_path / SECOND, folder, dirs_exist_ok=True)
    world.new_process(machine)
    assert "has other weights here" in office.sync(may_fail=True)["error"]
    assert "has other weights here" in office.run("search", "hotel").err
    shutil.copytree(tmp_path / FIRST, folder, dirs_exist_ok=True)
    world.new_process(machine)
    assert office.sync()["chunks_embedded"] == 1
