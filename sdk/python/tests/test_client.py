"""What holds alike for a model file and a server."""

import json
import os
import pickle
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from conftest import CLONE, TOKEN, interrupted, succeed

from nluhost import BatchError, Error, Model, ParseError
from nluhost._request import MAX_TEXT_LENGTH, pieces

FLIGHT = "🎁 book a flight from Boston to Denver"
AWKWARD = [
    "",
    " ",
    "\n",
    "to\nDenver\r\n",
    "\0",
    "\ufeffhi",
    "a\u2028b\x85",
    '{"text": "hi"}',
    "--help",
    '"\\',
    "é" * 9999,
]


@pytest.fixture(scope="module", params=["file", "server"])
def load(request, travel, url):
    return lambda: Model.load(travel) if request.param == "file" else Model.load(url, token=TOKEN)


@pytest.fixture(scope="module")
def model(load):
    with load() as model:
        yield model


def texts_of(results):
    return [result.text for result in results]


def test_a_result_is_typed_and_is_what_the_program_prints(model, travel):
    result = model.parse(FLIGHT)
    assert result.raw == json.loads(succeed("parse", "--json", "-m", travel, FLIGHT).stdout)
    assert (result.intent.name, result.is_fallback, result.ranking[0]) == ("book_flight", False, result.intent)
    assert [(e.entity, e.role, e.text) for e in result.entities] == [
        ("city", "from", "Boston"),
        ("city", "to", "Denver"),
    ]
    assert model.parse("").intent.name is None


def test_a_fallback_ranks_the_real_guess_first(model):
    result = model.parse("zxq vrrp quantum")
    assert result.is_fallback
    assert result.ranking[0].name == result.raw["intent_ranking"][1]["name"]


@pytest.mark.parametrize("count", [1, 2])
def test_context_passes_through(model, count):
    def parse(text, **context):
        return model.parse_batch([text] * count, **context)[-1]

    moment = datetime(2030, 5, 15, 20, tzinfo=UTC)
    [date] = parse("a hotel for tomorrow", reference_time=moment, timezone="Asia/Tokyo").entities
    assert (date.value, date.info["grain"]) == ("2030-05-17T00:00:00.000+09:00", "day")
    assert [parse("Lima", expected_slot=f"city:{role}").entities[0].role for role in ("from", "to")] == ["from", "to"]
    assert [intent.name for intent in parse(FLIGHT, allowed_intents="greet").ranking] == ["greet"]
    both = "fly to Denver and book a hotel"
    plain, favoured = (dict(parse(both, expected_intents=names).ranking) for names in (None, {"book_hotel"}))
    assert favoured["book_hotel"] > plain["book_hotel"]
    result = parse("book a hotel and then fly to Denver", segments=True, explain=True)
    assert [[e.text for e in segment.entities] for segment in result.segments] == [[], ["Denver"]]
    assert "hotel" in texts_of(result.explanation)


def test_any_text_is_answered_as_text(model):
    assert texts_of(map(model.parse, AWKWARD)) == texts_of(model.parse_batch(iter(AWKWARD))) == AWKWARD
    assert len(model.parse("\1" * MAX_TEXT_LENGTH).text) == MAX_TEXT_LENGTH
    assert model.parse_batch([]) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\ud800", "lone surrogate"), ("a" * 5_000_000, "longer than"), (None, "not NoneType")],
    ids=type,
)
def test_a_bad_text_fails_alone(model, text, message):
    with pytest.raises(ParseError, match=message):
        model.parse(text)
    with pytest.raises(BatchError, match=f"1 of 3 texts failed, first at index 1: .*{message}") as caught:
        model.parse_batch(["one", text, "three"])
    assert texts_of(pickle.loads(pickle.dumps(caught.value)).results[::2]) == ["one", "three"]


def test_a_bad_call_is_named(model):
    with pytest.raises(ParseError, match='did you mean "greet"'):
        model.parse("hi", expected_intents=["gret"])
    with pytest.raises(BatchError, match='no slot "town"'):
        model.parse_batch(["hi"] * 3000, expected_slot="town")
    with pytest.raises(TypeError, match="expected_slot"):
        model.parse("hi", slot="city")
    with pytest.raises(TypeError, match="call parse"):
        model.parse_batch("hi")
    with pytest.raises(ValueError, match="no time zone"):
        model.parse("hi", reference_time=datetime(2030, 1, 1))
    assert model.parse("still in step").text == "still in step"


def test_a_batch_may_be_larger_than_pipes_and_requests(model):
    texts = [f"flight {i}" for i in range(5000)] + [f"{i}" + "\u3000" * 9000 for i in range(170)]
    assert texts_of(model.parse_batch(texts)) == texts


def test_threads_get_their_own_answers(model):
    batches = [[f"thread {i} text {j}" for j in range([1, 3, 400][i % 3])] for i in range(36)]
    with ThreadPoolExecutor(6) as pool:
        assert [texts_of(results) for results in pool.map(model.parse_batch, batches)] == batches


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs Unix signals")
@pytest.mark.parametrize("size", [1, 3000])
def test_ctrl_c_leaves_it_usable(model, size):
    delays = random.Random(size)
    for i in range(10):
        with interrupted(after=delays.uniform(0, 0.05)):
            while True:
                model.parse_batch([FLIGHT] * size)
        # Sometimes the recovery itself is interrupted.
        if i % 2:
            assert model.parse(f"after {i}").text == f"after {i}"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_does_not_disturb_its_parent(model):
    def in_step(name):
        return all(model.parse(f"{name} {i}").text == f"{name} {i}" for i in range(100))

    if (child := os.fork()) == 0:
        sound = False
        try:
            sound = in_step("child")
            model.close()
        finally:
            os._exit(not sound)
    assert in_step("parent")
    assert os.waitpid(child, 0)[1] == 0
    assert in_step("parent")


def test_a_closed_model_says_so(load):
    with load() as model:
        model.close()
    with pytest.raises(Error, match="closed"):
        model.parse("hi")


def test_the_client_imports_only_the_standard_library():
    code = "import sys, nluhost; print(*{name.split('.')[0] for name in sys.modules} - sys.stdlib_module_names)"
    printed = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=CLONE / "sdk/python/src", text=True)
    assert set(printed.split()) == {"__main__", "nluhost"}


def test_pieces_are_full_and_within_their_limits():
    draw = random.Random(1)
    for _ in range(200):
        texts = [b"x" * draw.randrange(12) for _ in range(draw.randrange(30))]
        cut = list(pieces(texts, 4, 20))
        assert [text for piece in cut for text in piece] == texts
        for piece, following in zip(cut, [*cut[1:], None], strict=False):
            assert 0 < len(piece) <= 4
            assert len(b",".join(piece)) < 20
            assert not following or len(piece) == 4 or len(b",".join([*piece, following[0]])) >= 20
