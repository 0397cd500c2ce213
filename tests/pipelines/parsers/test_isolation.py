import multiprocessing
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil
import pytest

from catalog.settings.sources import ReadLimits
from pipelines.parsers import ParserPool, UnreadableError, check, recipe

PAGE = b"<p>Ten days"


def parser_of(pool):
    """Start a worker, and return the process that does its parsing."""
    assert pool.parse("a.html", PAGE).text == "Ten days"
    (worker,) = pool._started
    (parser,) = psutil.Process(worker._process.pid).children()
    return parser


def wait_until_gone(processes):
    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while any(map(is_running, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_type_and_size_are_refused_without_the_bytes():
    check("Report.PDF", 200_000_000, ReadLimits())
    with pytest.raises(UnreadableError, match="unsupported"):
        check("setup.exe", 1, ReadLimits())
    with pytest.raises(UnreadableError, match=r"200 MB.*limits\.file_megabytes"):
        check("a.pdf", 200_000_001, ReadLimits())


def test_a_recipe_depends_on_the_type_alone():
    assert recipe("a.md") == recipe("x/B.MARKDOWN") != recipe("a.txt")


def test_recipes_are_those_that_stored_stamps_were_made_with():
    """A different one has every file of its format parsed again."""
    expected = {
        "md": "markdown.read/2.3",
        "txt": "text.read/2.2",
        "csv": "delimited.read/2.2",
        "json": "records.read/2.2",
        "html": "html.read/2.2",
        "pdf": "pdf.read/2.1",
        "docx": "docx.read/2.1",
        "pptx": "slides.read/2.1",
        "xlsx": "spreadsheet.read/2.1",
        "rtf": "rtf.read/2.1",
        "odt": "opendocument.read/2.1",
        "epub": "epub.read/2.2",
        "doc": "legacy.read_document/2.1",
        "ppt": "legacy.read_slides/2.1",
        "eml": "mail.read/2.2",
        "msg": "outlook.read/2.2",
        "png": "image.read/2.1",
    }
    assert {suffix: recipe(f"a.{suffix}").removesuffix("+ocr") for suffix in expected} == expected
    assert recipe("README") == "text.read_untyped/2.2"


def test_text_and_empty_files_start_no_worker():
    with ParserPool(ReadLimits()) as pool:
        assert [pool.parse(*file).text for file in [("a.md", b"a"), ("a.txt", b"b"), ("a.htm", b"")]] == ["a", "b", ""]
        assert not pool._started


@pytest.mark.parametrize("suffix", ["pdf", "docx", "pptx", "xlsx", "xls", "doc", "odt", "epub", "msg", "png", "rtf"])
@pytest.mark.parametrize("start", [b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"])
def test_damaged_files_are_listed_without_their_text(pool, capfd, suffix, start):
    with pytest.raises(UnreadableError, match="damaged") as failure:
        pool.parse(f"a.{suffix}", start + b"ana@example.com\0" + random.Random(1).randbytes(3000))
    assert not failure.value.retry
    assert "ana@" not in str(failure.value) + "".join(capfd.readouterr())


def test_threads_share_a_pool_and_each_gets_its_own_result(pool):
    with ThreadPoolExecutor(8) as threads:
        texts = threads.map(lambda number: pool.parse("a.html", b"<p>%d" % number).text, range(60))
    assert list(texts) == [str(number) for number in range(60)]


def test_a_hang_costs_one_file():
    with ParserPool(ReadLimits()) as pool:
        parser = parser_of(pool)
        parser.suspend()
        usual, pool._limits = pool._limits, ReadLimits(parse_time="0.3s")
        with pytest.raises(UnreadableError, match=r"limits\.parse_time"):
            pool.parse("a.html", PAGE)
        pool._limits = usual
        assert not parser.is_running()
        assert pool.parse("a.html", PAGE).text == "Ten days"


@pytest.mark.parametrize(("death", "retry"), [(signal.SIGSEGV, False), (signal.SIGKILL, True)])
def test_a_crash_costs_one_file(death, retry):
    with ParserPool(ReadLimits()) as pool, ThreadPoolExecutor(1) as threads:
        parser = parser_of(pool)
        parser.suspend()
        reading = threads.submit(pool.parse, "a.html", PAGE)
        while not reading.running() or pool._idle:
            time.sleep(0.01)
        time.sleep(0.1)
        parser.send_signal(death)
        with suppress(psutil.NoSuchProcess):  # SIGKILL does not wait for this
            parser.resume()
        assert isinstance(reading.exception(), UnreadableError)
        assert reading.exception().retry is retry
        assert pool.parse("a.html", PAGE).text == "Ten days"


def test_a_worker_that_died_while_idle_costs_nothing():
    with ParserPool(ReadLimits()) as pool:
        parser = parser_of(pool)
        parser.kill()
        wait_until_gone([parser])
        assert pool.parse("a.html", PAGE).text == "Ten days"


def test_memory_is_bounded():
    with ParserPool(ReadLimits(memory_megabytes=150)) as pool:
        with pytest.raises(UnreadableError, match=r"limits\.memory_megabytes"):
            pool.parse("a.html", b"<p>a" * 5_000_000)
        assert pool.parse("a.html", PAGE).text == "Ten days"


@contextmanager
def parsing_in_a_process(temporary):
    """The process that has a pool, its guard and its parser."""
    program = (
        "from catalog.settings.sources import ReadLimits; from pipelines.parsers import ParserPool; import sys\n"
        "pool = ParserPool(ReadLimits()); print(pool.parse('a.html', b'<p>up').text, flush=True); sys.stdin.read()"
    )
    environment = {**os.environ, "TMPDIR": str(temporary)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], env=environment, **pipes) as parent:
        assert parent.stdout.readline() == b"up\n"
        yield psutil.Process(parent.pid), *psutil.Process(parent.pid).children(recursive=True)


def test_a_stuck_worker_dies_with_a_killed_parent_and_leaves_no_files(tmp_path):
    with parsing_in_a_process(tmp_path) as (parent, guard, parser):
        assert [folder.stat().st_mode & 0o777 for folder in tmp_path.iterdir()] == [0o700]
        parser.suspend()
        parent.kill()
    wait_until_gone([guard, parser])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("request_to_end", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_stopping_every_process_of_a_service_leaves_no_files(tmp_path, request_to_end):
    with parsing_in_a_process(tmp_path) as (parent, guard, parser):
        guard.send_signal(request_to_end)
        parent.kill()
    wait_until_gone([guard, parser])
    assert not list(tmp_path.iterdir())


def test_the_next_pool_removes_the_folder_of_a_killed_guard_and_none_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with parsing_in_a_process(tmp_path) as processes:
        (folder,) = tmp_path.iterdir()
        (folder / "file.doc").write_text("ana@example.com")
        with ParserPool(ReadLimits()):
            pass
        assert (folder / "file.doc").exists()
        for process in processes:
            process.suspend()
        for process in processes:
            process.kill()
    wait_until_gone(processes)
    with ParserPool(ReadLimits()):
        pass
    assert not list(tmp_path.iterdir())


def test_it_works_in_a_daemonic_process_as_celery_has():
    def read():
        with ParserPool(ReadLimits()) as pool:
            assert pool.parse("a.html", PAGE).text == "Ten days"

    process = multiprocessing.get_context("fork").Process(target=read, daemon=True)
    process.start()
    process.join()
    assert process.exitcode == 0
