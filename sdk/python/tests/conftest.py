"""The tests need a clone, and the nluhost program in $NLUHOST_BINARY or on the PATH."""

import os
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from nluhost import Error, Model
from nluhost._local import find_binary

CLONE = Path(__file__).resolve().parents[3]
TOKEN = "sésame"


def run(*args):
    return subprocess.run([find_binary(None), *map(str, args)], capture_output=True, encoding="utf-8", timeout=300)


def succeed(*args):
    done = run(*args)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(port, *flags):
    url = f"http://127.0.0.1:{port}"

    def ready():
        try:
            Model.load(url, token=TOKEN).close()
        except Error:
            assert server.poll() is None
            return False
        return True

    command = [find_binary(None), "serve", "--quiet", "--drain=0s", f"--addr=127.0.0.1:{port}", *flags]
    with subprocess.Popen(command, env=os.environ | {"NLUHOST_TOKEN": TOKEN}) as server:
        try:
            wait_until(ready)
            yield url
        finally:
            server.terminate()


@contextmanager
def interrupted(after):
    """Presses Ctrl-C, and expects the block to be running then."""
    timer = threading.Timer(after, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    # A shell starts its background jobs with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            yield
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="session")
def travel(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "travel.nlu"
    succeed("train", "--data", CLONE / "examples/travel", "-o", path)
    return path


@pytest.fixture(scope="session")
def tea_data(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "tea.yml"
    path.write_text("""
nlu:
- intent: order
  examples: |
    - a cup of [oolong](tea)
    - some [chai](tea) please
- intent: greet
  examples: |
    - hello there
    - hi
- lookup: tea
  examples: |
    - sencha
- regex: code
  examples: |
    - T[0-9]+
- synonym: chai
  examples: |
    - masala
""")
    return path


@pytest.fixture(scope="session")
def url(travel, tea_data, tmp_path_factory):
    tea = tmp_path_factory.mktemp("models") / "tea.nlu"
    succeed("train", "--data", tea_data, "-o", tea)
    with serving(free_port(), f"--model=travel={travel}", f"--model=tea={tea}") as url:
        yield url
