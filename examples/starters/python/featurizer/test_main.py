from nluhost.plugin import Batch, Training, Utterance

from main import Model, Options, fit


def test_rows():
    fitted = fit(Training([Utterance.of("gate 7, gate 9")]), Options())
    [features] = Model(fitted.state).featurize(Batch([Utterance.of("Gate 7")]))
    assert features.rows == [[1, 0, 0], [0, 1, 1]]
