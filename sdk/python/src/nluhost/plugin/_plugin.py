"""How a plugin describes itself."""

import enum
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Protocol

from ._contract import pb
from ._inputs import Batch, Corpus, Training, Utterance
from ._options import describe_options
from ._outputs import Answer, Discovery, Features, Fitted, Trained

REVISION = 1


class Parts(enum.IntFlag):
    """The parts of featurizers' output, which may be joined with |."""

    NONE = 0
    NAMED_ROWS = 1
    UNNAMED_ROWS = 2
    VECTORS = 4
    ALL = 7


@dataclass
class Runtime:
    """What the host gives a model beside its state."""

    assets: Mapping[str, memoryview] = field(default_factory=dict)
    """Are mapped, not copied: read them with numpy.frombuffer. Like the state, they may be a stranger's."""
    threads: int = 1
    """How many cores to keep busy. Answers must not depend on it."""


class Featurizer(Protocol):
    def featurize(self, batch: Batch, /) -> Sequence[Features]:
        """Answers each utterance, whatever else is in the batch."""


class Tagger(Protocol):
    def tag(self, utterances: list[Utterance], /) -> Sequence[Answer]:
        """Answers each utterance, whatever else is in the batch. It is given none without tokens."""


@dataclass
class NoOptions:
    pass


@dataclass
class Plugin:
    """A tagger has `train` and `load`, a featurizer `fit` and `load`, and a discovery plugin `discover`.

    `train`, `fit` and `discover` get the data and the options. They run in a process of their own, so they must be
    top-level functions and can keep nothing in memory. The first two return None if the data gives them nothing to do.
    """

    name: str
    version: str
    summary: str
    options: type[Any] = NoOptions
    """A dataclass whose fields are made by `option`. Its __post_init__ may raise OptionError."""
    train: Callable[[Training, Any], bytes | Trained | None] | None = None
    load: Callable[[bytes], Featurizer | Tagger] | Callable[[bytes, Runtime], Featurizer | Tagger] | None = None
    """Makes a model from a state, and from a Runtime if it has a parameter named `runtime`.

    The bytes may come from a stranger's model file: never unpickle them. A model that is slow for each token
    may have an attribute `batch_tokens`, to ask for batches of about that many.
    """
    accepts: Sequence[str] = ()
    """The versions whose state `load` can read, such as "1" or "1.2". With none, that is its own major version."""
    _: KW_ONLY
    fit: Callable[[Training, Any], Fitted | None] | None = None
    discover: Callable[[Corpus, Any], Discovery] | None = None
    ignores: Parts = Parts.NONE
    """What it never reads, which is then not sent. With ALL it runs beside the featurizers, not after them."""
    gives: Parts = Parts.NONE
    """What it can give as a featurizer. If it says, it is not even fitted where no stage reads any of that."""
    unsupervised: bool = False
    """Marks a tagger that reads no labels, and so trains on plain lines."""


def describe(plugin: Plugin) -> Any:
    """Raises TypeError for a plugin that could not work."""
    kinds = {"featurizer": plugin.fit, "tagger": plugin.train, "discovery": plugin.discover}
    if not any(kinds.values()):
        raise TypeError("give it train, fit or discover")
    if (plugin.fit or plugin.train) and not plugin.load:
        raise TypeError("give it load, which makes a model from the state")
    return pb.Description(
        name=plugin.name,
        version=plugin.version,
        summary=plugin.summary,
        kinds=[kind for kind, function in kinds.items() if function],
        options=describe_options(plugin.options),
        accepts=[plugin.accepts] if isinstance(plugin.accepts, str) else plugin.accepts,
        revision=REVISION,
        ignores=plugin.ignores,
        gives=plugin.gives,
        unsupervised=plugin.unsupervised,
    )


def load_model(plugin: Plugin, state: bytes, runtime: Runtime) -> Any:
    load: Callable[..., Any] | None = plugin.load
    if load is None:
        raise RuntimeError("it has no state to load")
    return load(state, runtime=runtime) if "runtime" in inspect.signature(load).parameters else load(state)
