"""Groups utterances by the words that they open with. Replace `Options` and `discover` with your own."""

from collections import Counter
from dataclasses import dataclass

from nluhost.plugin import NO_GROUP, Corpus, Discovery, Group, Plugin, option, serve


@dataclass
class Options:
    words: int = option(2, "How many opening words utterances must share.", min=1)
    groups: int = option(10, "The most groups to make, unless --groups says.", min=1)


def discover(corpus: Corpus, options: Options) -> Discovery:
    """Is given utterances without labels. Any random choice must come from corpus.seed."""
    openings = [" ".join(token.text.casefold() for token in u.tokens[: options.words]) for u in corpus.utterances]
    commonest = Counter(filter(None, openings)).most_common(corpus.groups or options.groups)
    places = {opening: i for i, (opening, _) in enumerate(commonest)}
    return Discovery([Group(opening) for opening in places], [places.get(opening, NO_GROUP) for opening in openings])


plugin = Plugin(
    name="my-discovery",
    version="0.1.0",
    summary="Groups utterances by their opening words.",
    options=Options,
    discover=discover,
)

if __name__ == "__main__":
    serve(plugin)
