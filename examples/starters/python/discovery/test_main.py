from nluhost.plugin import NO_GROUP, Corpus, Utterance

from main import Options, discover


def test_groups():
    corpus = Corpus([Utterance.of(text) for text in ["how far is Oslo", "hello", "How far now?"]], groups=1)
    found = discover(corpus, Options())
    assert [group.name for group in found.groups] == ["how far"]
    assert found.assignments == [0, NO_GROUP, 0]
