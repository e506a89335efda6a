import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import TOKEN, free_port, serving

from nluhost import Error, Model, ServerError, _remote

STATUS = (200, b'{"model_id": "a"}')
BUSY = (429, b'{"message": "too many wait"}')


@contextmanager
def scripted(*replies):
    """Gives a server's URL, and a list of the port and the path of each request to it."""
    left, seen = list(replies), []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append((self.client_address[1], self.path))
            status, body = left.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def test_a_name_chooses_the_model(url):
    with Model.load(url + "/", token=TOKEN, name="tea") as model:
        results = [model.parse("a cup of oolong"), *model.parse_batch(["some chai please"] * 2)]
    assert {result.intent.name for result in results} == {"order"}
    with pytest.raises(ServerError, match="coffee"):
        Model.load(url, token=TOKEN, name="coffee")


def test_a_wrong_token_fails_at_load(url):
    with pytest.raises(ServerError, match="token") as caught:
        Model.load(url, token="guess")
    assert caught.value.status == 401
    with pytest.raises(ValueError, match="apart from it"):
        Model.load(f"{url}?token={TOKEN}")


def test_it_outlasts_a_restart_and_names_a_server_that_has_gone(travel):
    port = free_port()
    with serving(port, f"--model={travel}") as url:
        model = Model.load(url, token=TOKEN)
    with model:
        with serving(port, f"--model={travel}"):
            assert model.parse("hello").intent.name == "greet"
        with pytest.raises(Error, match=f"no answer from {url}"):
            model.parse("hello")


def test_a_busy_server_is_asked_again_on_one_connection(monkeypatch):
    monkeypatch.setattr(_remote, "PAUSES", (0, 0))
    replies = STATUS, BUSY, BUSY, (200, b'{"text": "hi"}'), BUSY, BUSY, BUSY
    with scripted(*replies) as (url, seen), Model.load(url + "/nlu") as model:
        assert model.parse("hi").text == "hi"
        with pytest.raises(ServerError, match="429: too many wait"):
            model.parse("hi")
    assert set(seen) == {(seen[0][0], "/nlu/status"), (seen[0][0], "/nlu/model/parse")}


@pytest.mark.parametrize("reply", [(200, b"<html>"), (200, b"{}"), (502, b"\xff")])
def test_another_kind_of_server_is_named(reply):
    with scripted(reply) as (url, _), pytest.raises(ServerError, match="not as nluhost does"):
        Model.load(url)
