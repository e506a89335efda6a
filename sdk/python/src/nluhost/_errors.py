"""What the client raises. Each keeps its arguments in `args`, so that it can be pickled."""

from ._results import Result


class Error(Exception):
    """The model could not be loaded or reached. Every other exception of the client derives from this."""


class ParseError(Error):
    """A text got no answer. The model is still usable."""


class BatchError(ParseError):
    """Some texts of a batch got no answer."""

    def __init__(self, results: list[Result | ParseError]) -> None:
        super().__init__(results)
        self.results = results
        """Has each text's result, or the error in its place."""

    def __str__(self) -> str:
        failed = [i for i, result in enumerate(self.results) if isinstance(result, ParseError)]
        first = failed[0]
        return f"{len(failed)} of {len(self.results)} texts failed, first at index {first}: {self.results[first]}"


class ServerError(Error):
    """The server refused a request."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message, status)
        self.status = status
        """The HTTP status."""

    def __str__(self) -> str:
        return str(self.args[0])
