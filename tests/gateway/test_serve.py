"""`tendrel serve` in processes of its own."""

import resource
import socket
from contextlib import ExitStack, contextmanager

import httpx2
import psutil
import pytest

from tests.processes import PATIENCE, eventually, have_ended, start


@contextmanager
def serving(folder, *arguments, **options):
    with start("serve", "--port", 0, "--data", folder, *arguments, **options) as server:
        try:
            url = server.stderr.readline().split()[-1]
            with httpx2.Client(base_url=url, trust_env=False, timeout=PATIENCE) as client:
                assert client.get("/v1/works").status_code == 200
                yield psutil.Process(server.pid), client
        finally:
            server.terminate()


@pytest.mark.slow
def test_half_sent_headers_cannot_use_up_the_descriptors(tmp_path):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 256))

    with serving(tmp_path, preexec_fn=few_descriptors) as (server, client), ExitStack() as stack:
        assert server.rlimit(psutil.RLIMIT_NOFILE) == (256, 256)
        for number in range(400):
            stack.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port))).send(b"GET /")
            assert number % 20 or client.get("/healthz").status_code == 200
        assert server.num_fds() < 128
        assert httpx2.get(client.base_url.join("/v1/works"), trust_env=False, timeout=60).status_code == 200


@pytest.mark.slow
def test_a_process_that_dies_is_replaced_and_none_outlives_the_first(tmp_path):
    with serving(tmp_path, "--processes", 2) as (server, client):
        for child in (killed := [it for it in server.children() if "--multiprocessing-fork" in it.cmdline()]):
            child.kill()
        eventually(lambda: len(killed) == 2 and have_ended(killed), 30)
        assert httpx2.get(client.base_url.join("/v1/works"), trust_env=False, timeout=PATIENCE).is_success
        children = server.children()
        server.kill()
        eventually(lambda: have_ended(children), 60)
