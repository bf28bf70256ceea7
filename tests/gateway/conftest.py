import threading
from contextlib import ExitStack

import httpx2
import pytest
import uvicorn

from tendrel.settings import Settings
from tendrel_gateway.app import create_app
from tendrel_gateway.connections import Connection, listen


@pytest.fixture
def serve():
    """A function that serves a library on loopback, as `tendrel serve` does, and returns a client of it."""
    with ExitStack() as stack:

        def start(library, **settings):
            listener, app = listen("127.0.0.1", 0), create_app(library, Settings(**settings))
            config = uvicorn.Config(app, http=Connection, log_config=None, timeout_graceful_shutdown=1)
            url, server = f"http://127.0.0.1:{listener.getsockname()[1]}/v1", uvicorn.Server(config)
            (thread := threading.Thread(target=server.run, args=[[listener]])).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return stack.enter_context(httpx2.Client(base_url=url, trust_env=False, timeout=60))

        yield start
