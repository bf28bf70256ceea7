"""The whole suite as local processes. Usage: python -m deploy.local up|down"""

import json
import os
import random
import secrets
import shlex
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self

import psutil
import psycopg

from deploy.servers import (
    BUCKET,
    BUCKET_USER,
    POSTGRES_USER,
    MissingProgramError,
    minio_command,
    postgres_command,
    redis_command,
)

FOLDER = Path(__file__).parents[1] / "build" / "suite"
SERVERS = ("postgres", "redis")
SERVER_COMMANDS = {"postgres": postgres_command, "redis": redis_command, "minio": minio_command}
SERVICES = ("tokenizer", "embedder", "index", "aligner", "tagger")
WORKERS = ("worker", "indexer")
TAGGERS = ("tagger", "tagger-2")
"""Callers know both. The second runs only if it is started."""
PORTS = range(20_000, 32_000)
"""Below those that the system hands to outgoing connections, so a restart finds its port still free."""
PROBES = {"gateway": "/healthz", "minio": "/minio/health/cluster"}
"""These open their ports before they are ready."""
GATEWAY_PROCESSES = 2
START_SECONDS = 120
STOP_SECONDS = 30


class Suite:
    """Its ports, passwords and process ids are kept in its folder, so that another run can stop it."""

    def __init__(
        self, folder: Path, workers: int = 1, launcher: Callable[[str], list[str]] | None = None
    ) -> None:
        """`launcher` gives a part's command, up to its options."""
        self.folder, self._launcher = folder, launcher or from_this_environment
        self.workers = [f"worker-{number + 1}" for number in range(workers)]
        self._file = folder / "suite.json"
        self._state: dict[str, Any] = {"ports": {}, "processes": {}, "password": secrets.token_hex(16)}
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        if self._file.exists():
            self._state = json.loads(self._file.read_text())

    def __enter__(self) -> Self:
        try:
            self.up()
        except BaseException:
            self.down()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.down()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port('gateway')}"

    @property
    def environment(self) -> dict[str, str]:
        """What a process needs in order to be part of the suite."""
        password = self._state["password"]
        return {
            "TENDREL_DATA": str(self.folder / "library"),
            "TENDREL_DATABASE_URL": f"postgresql://tendrel:{password}@127.0.0.1:{self.port('postgres')}/postgres",
            "TENDREL_REDIS_URL": f"redis://:{password}@127.0.0.1:{self.port('redis')}",
            **{f"TENDREL_{name.upper()}_ADDRESS": f"127.0.0.1:{self.port(name)}" for name in SERVICES},
            "TENDREL_TAGGER_ADDRESS": ",".join(f"127.0.0.1:{self.port(name)}" for name in TAGGERS),
        }

    @property
    def bucket_environment(self) -> dict[str, str]:
        """What a process needs besides, if the library's files are in the part `minio`."""
        return {
            "TENDREL_BUCKET_URL": f"s3://{BUCKET}",
            "TENDREL_BUCKET_ENDPOINT": f"http://127.0.0.1:{self.port('minio')}",
            "TENDREL_BUCKET_KEY_ID": BUCKET_USER,
            "TENDREL_BUCKET_KEY": self._state["password"],
        }

    def environment_of(self, name: str) -> dict[str, str]:
        return self.environment

    def port(self, name: str) -> int:
        ports: dict[str, int] = self._state["ports"]
        while name not in ports:
            with (
                suppress(OSError),
                socket.create_server(("127.0.0.1", port := random.SystemRandom().choice(PORTS))),
            ):
                if port not in ports.values():
                    ports[name] = port
        return ports[name]

    def log(self, name: str) -> Path:
        return self.folder / "logs" / f"{name}.log"

    def up(self) -> None:
        self.start(*SERVERS, *SERVICES)
        self.start(*self.workers, "gateway")

    def down(self) -> None:
        names = set(self._state["processes"])
        servers, services = names & SERVER_COMMANDS.keys(), {it for it in names if role_of(it) in SERVICES}
        for tier in (names - servers - services, services, servers):
            self.stop(*tier)

    def start(self, *names: str, wait: bool = True) -> None:
        """Those that are not running."""
        self.log("").parent.mkdir(parents=True, exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if name != "TENDREL_URL"}
        for name in [name for name in names if not self._process(name)]:
            with self.log(name).open("ab") as log:
                self._children[name] = child = subprocess.Popen(
                    self._command(name),
                    env=inherited | self.environment_of(name),
                    user=POSTGRES_USER if name == "postgres" else None,
                    cwd=self.folder,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            self._state["processes"][name] = child.pid, psutil.Process(child.pid).create_time()
            _write_private(self._file, json.dumps(self._state))
        for name in names if wait else ():
            self._await(name)

    def stop(self, *names: str, how: signal.Signals | None = None) -> None:
        """Gracefully, or with the signal given."""
        running = {name: process for name in names if (process := self._process(name))}
        for name, process in running.items():
            # What is left of these two would keep their successors from starting.
            is_whole = how is signal.SIGKILL and role_of(name) in ("postgres", "gateway")
            usual = signal.SIGINT if name == "postgres" else signal.SIGTERM
            _signal(_family(process) if is_whole else [process], how or usual)
        if not _wait(lambda: not any(map(self._process, running)), STOP_SECONDS):
            self.stop(*running, how=signal.SIGKILL)

    @contextmanager
    def frozen(self, *names: str) -> Iterator[None]:
        """Hold parts under SIGSTOP, each with its children, such as PostgreSQL's backends."""
        parents = [process for name in names if (process := self._process(name))]
        _signal(parents, signal.SIGSTOP)  # first, so that they start no more
        processes = [member for parent in parents for member in _family(parent)]
        try:
            _signal(processes, signal.SIGSTOP)
            yield
        finally:
            _signal(processes, signal.SIGCONT)

    def _command(self, name: str) -> list[str]:
        if command := SERVER_COMMANDS.get(name):
            return command(self.folder / name, self.port(name), self._state["password"])
        metrics = ["--metrics-port", str(self.port(f"{name}-metrics"))]
        port = [] if role_of(name) in WORKERS else ["--port", str(self.port(name))]
        processes = ["--processes", str(GATEWAY_PROCESSES)] if name == "gateway" else []
        return [*self._launcher(name), *port, *processes, *metrics]

    def _process(self, name: str) -> psutil.Process | None:
        """Only the very process that was started: its id may since have gone to another."""
        if child := self._children.get(name):
            child.poll()
        pid, born = self._state["processes"].get(name, (None, None))
        with suppress(psutil.Error):
            if pid and abs((process := psutil.Process(pid)).create_time() - born) < 2:
                return process if process.status() != psutil.STATUS_ZOMBIE else None
        return None

    def _await(self, name: str) -> None:
        def answers() -> bool:
            with suppress(OSError, psycopg.OperationalError):
                port = self.port(f"{name}-metrics" if role_of(name) in WORKERS else name)
                socket.create_connection(("127.0.0.1", port)).close()
                if name == "postgres":
                    psycopg.connect(self.environment["TENDREL_DATABASE_URL"]).close()
                if path := PROBES.get(role_of(name)):
                    with closing(HTTPConnection("127.0.0.1", port, timeout=START_SECONDS)) as probe:
                        probe.request("GET", path)
                        return probe.getresponse().status == HTTPStatus.OK
                return True
            return False

        if not _wait(lambda: answers() or not self._process(name), START_SECONDS) or not self._process(name):
            raise RuntimeError(f"{name} did not start:\n{self.log(name).read_text()[-2000:]}")


def role_of(name: str) -> str:
    return name.partition("-")[0]


def from_this_environment(name: str) -> list[str]:
    name = role_of(name)
    role = ["service", name] if name in SERVICES else ["serve" if name == "gateway" else "worker"]
    return [sys.executable, "-m", "tendrel_cli", *role]


def _family(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def _signal(processes: Iterable[psutil.Process], how: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (is_met := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return is_met


def _write_private(path: Path, text: str) -> None:
    path.touch(0o600)
    path.write_text(text)


def main(arguments: Iterable[str]) -> None:
    suite = Suite(FOLDER)
    match list(arguments):
        case ["up"]:
            suite.__enter__()
            exports = "".join(
                f"export {name}={shlex.quote(value)}\n" for name, value in suite.environment.items()
            )
            _write_private(FOLDER / "env", exports)
            print(f"The suite is up, with its logs in {FOLDER / 'logs'}.\nexport TENDREL_URL={suite.url}")
        case ["down"]:
            suite.down()
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (MissingProgramError, RuntimeError) as error:
        sys.exit(str(error))
