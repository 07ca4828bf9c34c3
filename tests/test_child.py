import os
import time
from contextlib import closing

import pytest

from picsift.child import Child, ChildFailed, tell
from picsift.errors import InputError


def count(limit):
    print("noise")
    yield from range(limit)


def report_then(work):
    tell("begun")
    return work()


def refuse():
    raise InputError("No.")


@pytest.fixture
def child():
    with closing(Child(patience=30)) as opened:
        yield opened


def test_one_process_serves_calls_streams_and_errors(child):
    told = []
    first = child.call(report_then, os.getpid, listen=told.append)
    assert (told, list(child.stream(count, 3))) == (["begun"], [0, 1, 2])
    with pytest.raises(InputError, match="No"):
        child.call(refuse)
    with pytest.raises(ChildFailed, match="ZeroDivisionError"):
        child.call("operator:truediv", 1, 0)
    assert child.call(os.getpid) == first != os.getpid()


def test_a_stream_can_be_left_and_called_around(child):
    for number in child.stream(count, 10**9):
        assert child.call(abs, -number) == number
        if number:
            break
    assert list(child.stream(count, 2)) == [0, 1]


def test_a_crash_or_a_hang_costs_one_call(child):
    with pytest.raises(ChildFailed):
        child.call(os.abort)
    assert child.call(abs, -1) == 1
    with closing(Child(patience=0.2)) as impatient, pytest.raises(ChildFailed):
        impatient.call(time.sleep, 999)
