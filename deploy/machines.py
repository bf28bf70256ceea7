"""A suite as groups of processes that stand for machines. They have nothing in common but loopback."""

import shutil
import signal
from collections.abc import Callable
from pathlib import Path

from deploy.local import SERVER_COMMANDS, SERVICES, WORKERS, Suite, from_this_environment, role_of
from tendrel.store.tasks import QUEUES

INDEXER_QUEUES = ("seeds", "vectors", "upkeep")


class Machines(Suite):
    """Each group has every part, and a private folder. A part's name ends with the number of its group."""

    def __init__(
        self,
        folder: Path,
        groups: int,
        *,
        cores: list[int] | None = None,
        launcher: Callable[[str], list[str]] = from_this_environment,
    ) -> None:
        """With `cores`, each group runs on one of them alone."""
        super().__init__(folder, launcher=launcher)
        self.groups, self._cores = range(1, groups + 1), cores
        self.settings: dict[str, str] = {}
        """Further variables for the parts that start from now on."""

    @property
    def url(self) -> str:
        return self.url_of(1)

    def url_of(self, group: int) -> str:
        return f"http://127.0.0.1:{self.port(f'gateway-{group}')}"

    def private_folder(self, group: int) -> Path:
        return self.folder / f"machine-{group}"

    def parts(self, group: int) -> list[str]:
        return [f"{role}-{group}" for role in (*SERVICES, *WORKERS, "gateway")]

    def up(self) -> None:
        self.start(*SERVER_COMMANDS)
        self.start(*(part for group in self.groups for part in self.parts(group)))

    def destroy(self, group: int) -> None:
        """Kill all of a group's processes, and delete its folder."""
        self.stop(*self.parts(group), how=signal.SIGKILL)
        shutil.rmtree(self.private_folder(group), ignore_errors=True)

    def environment_of(self, name: str) -> dict[str, str]:
        if name in SERVER_COMMANDS:
            return {}
        addresses = {
            f"TENDREL_{service.upper()}_ADDRESS": ",".join(
                f"127.0.0.1:{self.port(f'{service}-{group}')}" for group in self.groups
            )
            for service in SERVICES
        }
        own = {"TENDREL_DATA": str(self.private_folder(_group_of(name)))}
        if role_of(name) == "indexer":
            own["TENDREL_INDEX_ADDRESS"] = ""
        return self.environment | self.bucket_environment | addresses | own | self.settings

    def _command(self, name: str) -> list[str]:
        command = super()._command(name)
        if name in SERVER_COMMANDS:
            return command
        if role_of(name) in WORKERS:
            others = [queue for queue in QUEUES if queue not in INDEXER_QUEUES]
            command += ["--queues", ",".join(INDEXER_QUEUES if role_of(name) == "indexer" else others)]
        pinning = ["taskset", "--cpu-list", str(self._cores[_group_of(name) - 1])] if self._cores else []
        return [*pinning, *command]


def _group_of(name: str) -> int:
    return int(name.partition("-")[2])
