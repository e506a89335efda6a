"""The parts of the plugin SDK that need no host."""

import random
import subprocess
import sys
from dataclasses import dataclass, make_dataclass
from itertools import pairwise

import pytest
from conftest import CLONE

from nluhost.plugin import Answer, Batch, Features, OptionError, Plugin, Span, Utterance, _contract, option
from nluhost.plugin._options import describe_options, find_problems, read_options
from nluhost.plugin._pack import one_each, pack_features, pack_trained
from nluhost.plugin._plugin import describe


def test_the_descriptor_is_that_of_plugin_proto(tmp_path):
    compile_to = "-m grpc_tools.protoc -I framework/pluginpb plugin.proto -o"
    subprocess.run([sys.executable, *compile_to.split(), tmp_path / "fresh"], cwd=CLONE, check=True)
    fresh = type(_contract._compiled).FromString((tmp_path / "fresh").read_bytes())
    assert _contract._compiled == fresh, f"run: python {compile_to} sdk/python/src/nluhost/plugin/plugin.binpb"


@dataclass
class Options:
    mode: str = option("a", "How.", choices=["a", "b"], shared=True)
    sizes: list[int] = option([1], "Sizes.")
    weights: dict[str, float] = option({}, "Weights.")
    model: str | None = option(None, "Where.", path="or-name")

    def __post_init__(self):
        if not self.sizes:
            raise ExceptionGroup("", [OptionError("sizes", "give one"), ValueError("and more")])


def test_options_are_described_by_their_annotations():
    described = describe_options(Options)
    assert [(o.type, o.default_json) for o in described] == [
        ("string", '"a"'),
        ("array", "[1]"),
        ("object", "{}"),
        ("string", ""),
    ]
    assert (described[0].choices, described[0].shared) == (["a", "b"], True)
    assert (described[3].path, described[3].path_or_name) == (False, True)


def test_options_are_checked():
    def problems(text):
        return [(problem.option, problem.message) for problem in find_problems(Options, text)]

    assert repr(read_options(Options, '{"weights": {"a": 1}, "mode": null}')) == repr(Options(weights={"a": 1.0}))
    assert Options().sizes is not Options().sizes
    assert problems('{"sizes": [true]}') == [("sizes", "it holds true where a value of type integer is needed")]
    assert problems('{"sizes": []}') == [("sizes", "give one"), ("", "and more")]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "give it train, fit or discover"),
        ({"fit": max}, "give it load"),
        ({"discover": max, "options": dict}, "must be a dataclass"),
        ({"discover": max, "options": make_dataclass("O", [("n", int, 3)])}, r"declare the option n as option\("),
        ({"discover": max, "options": make_dataclass("O", [("n", set, option({1}, "N."))])}, "n must be a bool"),
    ],
)
def test_a_plugin_that_cannot_work_is_refused(fields, message):
    with pytest.raises(TypeError, match=message):
        describe(Plugin("p", "1", "s", **fields))


def test_a_wrong_return_is_named():
    with pytest.raises(RuntimeError, match="the state must be bytes, not str"):
        pack_trained("{}")
    with pytest.raises(RuntimeError, match="tag must return a list of Answer, not NoneType"):
        one_each("tag", None, Answer, 1)
    with pytest.raises(RuntimeError, match="gave 1 answers for 2 utterances"):
        one_each("tag", [Answer()], Answer, 2)
    with pytest.raises(RuntimeError, match=r"shape \(3, 2\) for 2 tokens"):
        pack_features([Features([[0, 0]] * 3)], Batch([Utterance.of("two words")]))


def test_spans_survive_as_tags():
    draw = random.Random(1)
    for _ in range(200):
        u = Utterance.of(" ".join("é" * draw.randint(1, 3) for _ in range(12)))
        bounds = sorted(draw.sample(range(13), 5))
        u.spans = [
            Span(u.tokens[a].start, u.tokens[b - 1].end, "a-b", draw.choice(["", "to"]), draw.choice(["", "1"]))
            for a, b in pairwise(bounds)
            if draw.random() < 0.7
        ]
        assert u.spans_from(u.tags()) == u.spans
