"""Real Redis, PostgreSQL and MinIO servers on loopback, each with a password and a folder of its own."""

import os
import shutil
import subprocess
from pathlib import Path

POSTGRES_USER = "nobody" if os.geteuid() == 0 else None
"""PostgreSQL refuses to run as root."""
BUCKET, BUCKET_USER = "library", "tendrel"


class MissingProgramError(Exception):
    pass


def program(name: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if not (found := shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), *map(str, debian)]))):
        raise MissingProgramError(f"{name} is not installed. See docs/operations.md for the packages.")
    return found


def redis_command(folder: Path, port: int, password: str) -> list[str]:
    folder.mkdir(mode=0o700, exist_ok=True)
    settings = {
        "bind": "127.0.0.1",
        "port": port,
        "requirepass": password,
        "dir": f'"{folder}"',
        "appendonly": "yes",
        "maxmemory-policy": "noeviction",
    }
    (folder / "redis.conf").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
    return [program("redis-server"), str(folder / "redis.conf")]


def minio_command(folder: Path, port: int, password: str) -> list[str]:
    """It has the one bucket `BUCKET`, and the password is the key of `BUCKET_USER`."""
    (folder / "data" / BUCKET).mkdir(mode=0o700, parents=True, exist_ok=True)
    settings = {"ROOT_USER": BUCKET_USER, "ROOT_PASSWORD": password, "BROWSER": "off"}
    (folder / "minio.env").touch(0o600)
    (folder / "minio.env").write_text("".join(f"MINIO_{name}={value}\n" for name, value in settings.items()))
    options = ["--quiet", f"--address=127.0.0.1:{port}", f"--certs-dir={folder / 'certificates'}"]
    environment = ["env", "MINIO_UPDATE=off", f"MINIO_CONFIG_ENV_FILE={folder / 'minio.env'}"]
    return [*environment, program("minio"), "server", *options, str(folder / "data")]


def postgres_command(folder: Path, port: int, password: str) -> list[str]:
    """Run it as `POSTGRES_USER`. The cluster is made if it is not there."""
    cluster = folder / "cluster"
    if not cluster.exists():
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / "password").write_text(password)
        if POSTGRES_USER:
            shutil.chown(folder, POSTGRES_USER)
            shutil.chown(folder / "password", POSTGRES_USER)
        options = ["--username=tendrel", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"]
        command = [program("initdb"), str(cluster), f"--pwfile={folder / 'password'}", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, user=POSTGRES_USER, cwd="/")
    return [program("postgres"), "-D", str(cluster), "-h", "127.0.0.1", "-p", str(port), "-k", ""]
