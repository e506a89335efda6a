"""Plugins in Python, run by the real host."""

import json
import sys
from pathlib import Path

import pytest
from conftest import CLONE, run, succeed

from nluhost import BatchError, Model

WITNESS = Path(__file__).with_name("witness.py")


@pytest.fixture(autouse=True)
def this_package(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(CLONE / "sdk/python/src"))


@pytest.fixture
def config(tmp_path):
    def write(stages):
        path = tmp_path / "config.yaml"
        path.write_text(f"plugins: {{witness: {json.dumps([sys.executable, str(WITNESS)])}}}\n{stages}")
        return path

    return write


def test_all_three_kinds_keep_the_contract():
    report = json.loads(run("plugin", "check", "--json", sys.executable, WITNESS).stdout)
    unpassed = [(check["kind"], check["check"]) for check in report["checks"] if check["status"] != "passed"]
    assert unpassed == [("featurizer", "keeps its per-word promise")], report
    assert {check["kind"] for check in report["checks"]} == {"plugin", "featurizer", "tagger", "discovery"}


def test_a_tagger_gets_features_lists_options_and_context(config, tea_data, tmp_path):
    path = config("featurizers: {f: {plugin: witness, scale: 3}}\ntaggers: {t: {plugin: witness, scale: 5, files: a}}")
    trained = succeed("train", "-c", path, "--data", tea_data, "-o", tmp_path / "m.nlu", "--threads=3")
    assert "half a pair: ?" in trained.stderr
    with Model.load(tmp_path / "m.nlu", config=path, flags=["--threads=5"]) as model:
        results = model.parse_batch(["to Oslo"] * 20, timezone="Asia/Tokyo", reference_time="2030-05-15T20:00:00Z")
        with pytest.raises(BatchError, match=r"1 of 2 .* KeyError: 'as asked'"):
            model.parse_batch(["fine", "fail"])
    [entity] = results[-1].entities
    assert (results[-1].intent.name, entity.info) == ("extra", {"unit": "none"})
    assert entity.value.pop("batch") < 10
    assert entity.value == {
        "features": {"rows": [[6], [12]], "vector": [2, 7]},
        "threads": 5,
        "zone": "Asia/Tokyo",
        "now": "2030-05-15T20:00:00+00:00",
        "training": {
            "last": [{"rows": [[6]], "vector": [1, 2]}],
            "mapped": [True],
            "lists": [{"tea": ["sencha"]}, {"code": ["T[0-9]+"]}, [["chai", ["masala"], ""]]],
            "threads": 3,
            "options": ["5.0", [str(tmp_path / "a")]],
        },
    }


def test_a_refining_tagger_gives_values(config, tea_data, tmp_path):
    path = config("taggers: {rules: {plugin: tagger-rules}, t: {plugin: witness, refine: true}}")
    succeed("train", "-c", path, "--data", tea_data, "-o", tmp_path / "m.nlu")
    with Model.load(tmp_path / "m.nlu", config=path) as model:
        [entity] = model.parse("one sencha").entities
    assert (entity.entity, entity.value[1:]) == ("tea", ["tea", 7])


def test_discovery_reads_vectors(config, tmp_path):
    (tmp_path / "log.txt").write_text("hi\nhow far is it\nwhere is my bag\n")
    path = config("featurizers: {f: {plugin: witness}}\ndiscovery: {d: {plugin: witness}}")
    found = json.loads(succeed("discover", "--json", "-c", path, "--data", tmp_path / "log.txt").stdout)
    assert [(group["name"], group["size"]) for group in found["groups"]] == [("short", 1), ("long", 2)]


def test_a_bad_option_is_shown_at_its_line(config, tea_data, tmp_path):
    path = config("taggers:\n  t:\n    plugin: witness\n    scale: 13")
    said = run("train", "-c", path, "--data", tea_data, "-o", tmp_path / "m.nlu").stderr
    assert "config.yaml:5" in said
    assert "that is unlucky" in said


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("serve(Plugin('p', '1', 's', train=lambda data, options: b'', load=id))", "at the top of a module"),
        ("serve(Plugin('p', '1', 's', train=max, load=id))", 'under `if __name__ == "__main__":`'),
    ],
)
def test_a_mistake_in_the_script_is_named(tmp_path, code, message):
    (tmp_path / "p.py").write_text(f"from nluhost.plugin import Plugin, serve\n{code}")
    checked = run("plugin", "check", sys.executable, tmp_path / "p.py")
    assert message in checked.stdout + checked.stderr
