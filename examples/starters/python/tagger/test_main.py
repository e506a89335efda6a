from nluhost.plugin import Span, Training, Utterance

from main import Model, Options, train


def test_answer():
    data = Training([Utterance.of("fly to Oslo", "book", [Span(7, 11, "city")]), Utterance.of("hello to you", "greet")])
    [answer] = Model(train(data, Options())).tag([Utterance.of("to oslo please")])
    assert answer.intents["book"] > answer.intents["greet"]
    assert answer.spans == [Span(3, 7, "city")]
