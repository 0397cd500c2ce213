import subprocess
import sys
import threading

import pytest

from ragtrail.common.cores import beside


def test_work_goes_on_beside_the_caller():
    may_end = threading.Event()
    result = beside(lambda: may_end.wait(60) and threading.get_ident())
    may_end.set()
    assert result() not in (False, threading.get_ident())


def test_its_error_reaches_whoever_wants_the_result():
    result = beside(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        result()


def test_a_thread_that_outlives_the_main_one_still_gets_its_result():
    script = """
from threading import Thread, main_thread
from ragtrail.common.cores import beside
Thread(target=lambda: (main_thread().join(), print(beside(lambda: 7)()))).start()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, timeout=60).stdout == b"7\n"
