import json
import socket
import subprocess
import sys
from importlib.metadata import version

import pytest

from catalog.settings import file as settings_file
from tests.office import COMMAND


@pytest.fixture(scope="module")
def company(open_office):
    with open_office() as office:
        office.write("docs/leave.md", "# [red]Leave[/red]\n\nEmployees get ten days of [bold]leave each year.")
        office.sync()
        yield office


def one_line(outcome, status, *words):
    assert outcome.status == status
    (line,) = outcome.err.splitlines()
    assert all(word in line for word in words), line


def test_the_main_job_from_an_empty_folder_never_imports_torch(tmp_path):
    (tmp_path / "My docs").mkdir()
    (tmp_path / "My docs/leave.txt").write_text("Margaret Okafor says that employees get ten days of leave.")

    def run(*arguments, without=()):
        command = [sys.executable, "-X", "importtime", COMMAND, *arguments, "--json"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert not {"torch", "transformers", "dagster", "openai", *without} & set(done.stderr.split())
        return json.loads(done.stdout)

    assert run("add", "My docs")["name"] == "My-docs"
    assert run("sync")["batches"][0]["added"] == 1
    needless = ("numpy", "tokenizers", "onnxruntime", "agent", "governance.text_removal", "ragtrail.cli.serving")
    assert run("sync", without=needless)["batches"][0]["unchanged"] == 1
    answer = run("ask", "How many days of leave do employees get?")
    assert answer["answer"] == "Margaret Okafor says that employees get ten days of leave. [1]"
    assert run("audit", answer["id"])["citations"][0]["state"] == "current"


def test_add_keeps_comments_and_writes_nothing_invalid(office):
    path = office.home / "ragtrail.yaml"
    path.write_text("# our own words\n" + path.read_text())
    (office.home / "more").mkdir()
    before = path.read_text()
    one_line(office.run("add", office.home / "more", "--owner", "ana", "--readers", "hr"), 2, "group:NAME")
    one_line(office.run("add", office.home / "more", "--owner", "zed"), 2, "--owner")
    one_line(office.run("add", office.home / "docs", "--owner", "ana"), 2, "--name")
    one_line(office.run("add", office.home / "nowhere"), 2, "not a folder")
    assert path.read_text() == before
    office.json("add", office.home / "more", "--owner", "ana", "--readers", "group:hr,user:bo")
    added = settings_file.load(office.home).sources["more"]
    assert (added.location, added.tenant, added.readers) == ("./more", "acme", ("group:hr", "user:bo"))
    assert path.read_text().startswith("# our own words")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ask", "  "], ["empty"]),
        (["search", "x" * 100_000], ["100,000", "2,000"]),
        (["ask"], ["--file"]),
        (["ask", "leave", "--as", "zed"], ["zed", "tenants.acme.users"]),
        (["search", "leave", "--tenant", "acne"], ["did you mean 'acme'"]),
        (["search", "leave", "--source", "doc"], ["did you mean 'docs'"]),
        (["search", "leave", "-k", "0"], ["k:", "1"]),
        (["search", "leave", "-k", "many"], ["-k", "integer"]),
        (["search", "--file", "nowhere.jsonl"], ["nowhere.jsonl"]),
        (["audit", "a123"], ["no such answer"]),
        (["show", "leave.md"], ["SOURCE/PATH"]),
        (["sync", "dogs"], ["did you mean 'docs'"]),
        (["sinc"], ["sinc"]),
    ],
)
def test_bad_input_gets_one_line(company, arguments, words):
    outcome = company.run(*arguments, "--json")
    one_line(outcome, 2, *words)
    assert outcome.json["error"] in outcome.err


@pytest.mark.parametrize("question", ["?", "\0leave\udcff", "' OR 1=1 --", "🙂", "<PERSON_abcdef>", "假" * 2000])
def test_odd_questions_are_only_text(company, question):
    assert company.json("audit", company.json("ask", question)["id"])["status"] in {"answered", "refused"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_questions_gives_one_result_a_line(company, tmp_path, encoding):
    path = tmp_path / "questions.jsonl"
    path.write_bytes('{"text": "leave"}\r\n\r\n{"text": "年假\u2028"}\r\n'.encode(encoding))
    results = [json.loads(line) for line in company.run("search", "--file", path, "--json").out.splitlines()]
    assert [len(each["hits"]) for each in results] == [1, 1]
    path.write_text('{"text": "leave"}\n{"question": "leave"}')
    one_line(company.run("ask", "--file", path), 2, "line 2")


def test_markup_in_a_document_is_printed_as_it_is(company):
    answer = company.json("ask", "How many days of leave do employees get?")
    for arguments in (["search", "leave"], ["show", "docs/leave.md"], ["audit", answer["id"]]):
        printed = company.run(*arguments).out
        assert "[red]Leave[/red]" in printed and "[bold]leave" in printed


def test_a_wrong_or_missing_key_is_refused(company, monkeypatch):
    monkeypatch.setenv("RAGTRAIL_KEY", "some other key, long enough")
    one_line(company.run("status"), 2, "another key")
    monkeypatch.delenv("RAGTRAIL_KEY")
    one_line(company.run("status"), 2, "missing", "RAGTRAIL_KEY")


def test_an_unreachable_model_hub_is_named(office, tmp_path):
    office.write("docs/leave.md", "Ten days.")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{closed.getsockname()[1]}"
        empty = {"HF_ENDPOINT": mirror, "HF_HOME": str(tmp_path), "RAGTRAIL_MODELS": str(tmp_path)}
        done = subprocess.run([COMMAND, "sync"], env=office.environment | empty, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert mirror in done.stderr.splitlines()[-1] and "models fetch" in done.stderr


def test_the_version_is_that_of_the_installed_package(company):
    assert company.run("--version").out == f"ragtrail {version('ragtrail')}\n"


def test_each_command_is_found_when_it_alone_is_wanted():
    from typer.main import get_command

    from ragtrail.cli import application

    names = get_command(application()).commands
    assert [name for name in names if name not in get_command(application(name)).commands] == []
