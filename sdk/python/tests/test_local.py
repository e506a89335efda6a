import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from conftest import CLONE, run, wait_until

from nluhost import Error, Model
from nluhost._local import find_binary
from nluhost._request import MAX_TEXT_LENGTH

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def session(leader):
    """Lists the living processes of a model: the program leads a session, which its plugins are in."""
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        try:
            state, _, _, own, *_ = (path / "stat").read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(own) == leader and state != "Z":
            found.append(int(path.name))
    return found


def pid(model):
    return model._transport._process._child.pid


def test_the_program_is_found_by_argument_then_variable_then_path(monkeypatch, tmp_path):
    binary = find_binary(None)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("NLUHOST_BINARY", "/no/such")
    assert find_binary(binary) == binary
    with pytest.raises(Error, match="NLUHOST_BINARY names /no/such"):
        Model.load("bot.nlu")
    monkeypatch.delenv("NLUHOST_BINARY")
    with pytest.raises(Error, match=r"not on the PATH.*NLUHOST_BINARY"):
        Model.load("bot.nlu")
    (tmp_path / "nluhost").symlink_to(binary)
    assert find_binary(None) == str(tmp_path / "nluhost")


def test_load_gives_the_programs_own_reason(travel, tmp_path):
    with pytest.raises(Error, match=r"-missing\.nlu"):
        Model.load(tmp_path / "-missing.nlu")
    with pytest.raises(Error, match="unknown flag: --treshold"):
        Model.load(travel, flags=["--treshold=1"])
    with pytest.raises(ValueError, match="for a server"):
        Model.load("localhost:5005", token="x")


def test_flags_reach_the_program(travel):
    with Model.load(travel, flags=["--threshold", "1"]) as model:
        assert model.parse("a flight or a hotel").is_fallback


def test_the_limit_on_a_text_is_the_programs(travel):
    assert f"limit of {MAX_TEXT_LENGTH} " in run("parse", "-m", travel, "a" * (MAX_TEXT_LENGTH + 1)).stderr


@linux
def test_a_program_that_died_is_started_again(travel, monkeypatch, tmp_path):
    monkeypatch.chdir(travel.parent)
    with Model.load(travel.name) as model:
        monkeypatch.chdir(tmp_path)
        os.kill(pid(model), signal.SIGSTOP)
        threading.Timer(0.1, os.kill, [pid(model), signal.SIGKILL]).start()
        with pytest.raises(Error, match="ended with status -9"):
            model.parse_batch(["hello"] * 20_000)
        assert model.parse("hello").intent.name == "greet"


@linux
@pytest.mark.parametrize("ending", ["close", "collect"])
def test_no_process_is_left(travel, ending):
    model = Model.load(travel)
    leader = pid(model)
    assert len(session(leader)) > 1
    if ending == "close":
        model.close()
    else:
        del model
    assert session(leader) == []


@linux
def test_close_ends_a_call_under_way(travel):
    model = Model.load(travel)
    leader = pid(model)
    closer = threading.Timer(0.1, model.close)
    closer.start()
    with pytest.raises(Error, match="closed"):
        while True:
            model.parse_batch(["a flight to Denver"] * 20_000)
    closer.join()
    assert session(leader) == []


@linux
@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
def test_no_process_outlives_python(travel, ending):
    code = f"""import os, sys, nluhost
model = nluhost.Model.load(sys.argv[1])
print(model._transport._process._child.pid, flush=True)
{ending}"""
    command = [sys.executable, "-Werror", "-c", code, travel]
    done = subprocess.run(command, cwd=CLONE / "sdk/python/src", capture_output=True, timeout=60)
    assert done.stderr == b""
    wait_until(lambda: session(int(done.stdout)) == [])


@linux
def test_a_terminals_ctrl_c_does_not_reach_the_program(travel):
    code = """import os, signal, sys, nluhost
signal.signal(signal.SIGINT, lambda *_: None)
with nluhost.Model.load(sys.argv[1]) as model:
    first = model._transport._process
    os.killpg(0, signal.SIGINT)
    model.parse_batch(["hello"] * 2000)
    assert model._transport._process is first and first.alive()"""
    command = [sys.executable, "-c", code, travel]
    subprocess.run(command, cwd=CLONE / "sdk/python/src", start_new_session=True, check=True, timeout=60)
