"""What can be checked of the deployment without a Docker engine or a cluster."""

import json
import os
import re
import shlex
import shutil
import subprocess
import venv
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile

import pytest
import yaml
from uv import find_uv_bin

from benchmarks.driving import open_folder
from deploy.local import SERVICES, WORKERS, role_of
from deploy.machines import Machines
from tendrel.client import RemoteLibrary
from tendrel.requests import Book, Query
from tendrel_worker.service import ALL_QUEUES
from tests.calls import history, layers, translations, witnesses
from tests.processes import needs
from tests.texts import EXAMPLES, partners
from tests.translated import HYMN_BOOKS

ROOT = Path(__file__).parents[2]
IMAGES = ("gateway", "worker", *SERVICES)
SECRETS = {"POSTGRES_PASSWORD": "a", "REDIS_PASSWORD": "b", "QDRANT_KEY": "c"}


def compose(secrets, *files):
    with NamedTemporaryFile() as empty:  # in place of the developer's own .env
        command = [
            *needs("docker-compose"),
            "--env-file",
            empty.name,
            *(f"--file={it}" for it in files),
            "config",
        ]
        return subprocess.run(
            command, cwd=ROOT, env={"PATH": os.defpath} | secrets, capture_output=True, text=True
        )


@pytest.fixture(scope="module")
def containers():
    result = compose(SECRETS)
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout)["services"]


def test_containers_are_pinned_unprivileged_and_unpublished(containers):
    assert containers.keys() == {*IMAGES, "postgres", "redis", "qdrant", "prometheus"}
    assert [name for name, container in containers.items() if "ports" in container] == ["gateway"]
    for name, container in containers.items():
        assert re.search(r":v?\d+\.\d+", container["image"])
        assert name in IMAGES or "user" in container or container["image"].endswith("unprivileged")
    assert "\nUSER 10001" in (ROOT / "deploy/Dockerfile").read_text()


def test_with_the_bucket_every_part_that_has_files_has_its_key_and_each_queue_a_worker():
    files = "docker-compose.yml", "deploy/compose.bucket.yml"
    assert "BUCKET_KEY" in compose(SECRETS, *files).stderr
    containers = yaml.safe_load(compose(SECRETS | {"BUCKET_KEY": "d"}, *files).stdout)["services"]
    keyed = {name for name, it in containers.items() if "TENDREL_BUCKET_KEY" in it.get("environment", {})}
    assert keyed == {"gateway", "worker", "indexer", "embedder", "index", "aligner"}
    assert not any(volume.endswith(":ro") for name in keyed for volume in containers[name]["volumes"])
    queues = [queue for name in WORKERS for queue in containers[name]["command"].split()[2].split(",")]
    assert sorted(queues) == sorted(ALL_QUEUES)


def test_the_qdrant_server_has_the_minor_version_of_the_client(containers):
    minor = version("qdrant-client").rpartition(".")[0]
    assert containers["qdrant"]["image"].startswith(f"qdrant/qdrant:v{minor}.")


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(secret):
    result = compose({name: value for name, value in SECRETS.items() if name != secret})
    assert (result.returncode != 0, secret in result.stderr) == (True, True)


@pytest.mark.parametrize("arguments", ["check config prometheus.yml", "test rules alerts.test.yml"])
def test_promtool_accepts_the_alerts(arguments):
    subprocess.run([*needs("promtool"), *arguments.split()], cwd=ROOT / "deploy/prometheus", check=True)


def test_the_dashboards_queries_are_valid(tmp_path):
    panels = json.loads((ROOT / "deploy/grafana/dashboard.json").read_text())["panels"]
    queries = [
        target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]
    ]
    rules = [{"record": f"panel_{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "rules.yml").write_text(yaml.dump({"groups": [{"name": "panels", "rules": rules}]}))
    subprocess.run([*needs("promtool"), "check", "rules", tmp_path / "rules.yml"], check=True)


def test_each_alert_has_its_remedy_in_the_manual():
    alerts = re.findall(r"alert: (\w+)", (ROOT / "deploy/prometheus/alerts.yml").read_text())
    assert alerts == re.findall(r"`(Tendrel\w+)`", (ROOT / "docs/operations.md").read_text())


def test_each_image_has_the_locked_versions_of_only_its_needs():
    locked = set((ROOT / "constraints.txt").read_text().splitlines())
    pins = {
        image: (ROOT / f"deploy/requirements/{image}.txt").read_text().splitlines()[1:] for image in IMAGES
    }
    assert {pin.split()[0] for image in IMAGES for pin in pins[image]} <= {pin.split()[0] for pin in locked}

    def holding(package):
        return {image for image in IMAGES if any(pin.startswith(f"{package}==") for pin in pins[image])}

    assert [holding(package) for package in ("fastapi", "celery", "numba", "torch")] == [
        {"gateway"},
        {"worker"},
        set(SERVICES),
        set(),
    ]


def lend_compiled_loops(packages):
    """Compiling them anew takes a minute. Numba accepts a cache by the content of its source."""
    for tree in (ROOT / "shared", ROOT / "services"):
        for cache in tree.rglob("__pycache__/*.nb[ic]"):
            if (copy := packages / cache.relative_to(tree)).parents[1].exists():
                copy.parent.mkdir(exist_ok=True)
                shutil.copy(cache, copy)


@pytest.mark.slow
def test_the_package_works_without_any_extra_outside_the_checkout(tmp_path):
    venv.create(home := tmp_path / "venv", symlinks=True)
    install = "pip", "install", "--quiet", "--python", home, "--constraint", ROOT / "constraints.txt", ROOT
    subprocess.run([find_uv_bin(), *install], check=True)
    lend_compiled_loops(next(home.glob("lib/*/site-packages")))

    def run(*words):
        command = [home / "bin/tendrel", *words]
        result = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, encoding="utf-8")
        return result.stderr if result.returncode else result.stdout

    assert run("--version").strip() == version("tendrel")
    assert "literal,vectors,semantic,layers" in run("ingest", ROOT / "examples")
    assert "lamp-translation" in run("search", "有人持燈，暫入其中", "--to", "bo")
    assert "set TENDREL_REFERENCE_DATA" in run("evaluate", "links")
    assert "the extra [suite]" in run("service", "aligner")


@pytest.mark.slow
def test_the_images_environments_run_the_suite(containers):
    """Each is installed as the Dockerfile does it, and started with the command of its container."""
    needs("initdb", "postgres", "redis-server", "minio")
    with open_folder() as folder:
        for image in (*IMAGES, "indexer"):
            installer = os.environ | {"PIP": f"{find_uv_bin()} pip"}
            subprocess.run(
                ["sh", "deploy/install.sh", image, folder / image], cwd=ROOT, env=installer, check=True
            )
            lend_compiled_loops(next((folder / image).glob("lib/*/site-packages")))

        def launcher(name):
            command = containers[(image := role_of(name)).replace("indexer", "worker")]["command"]
            words = shlex.split(command) if isinstance(command, str) else command
            return [str(folder / image / "bin/tendrel"), *words[: words.index("--host")]]

        with Machines(folder, 1, launcher=launcher) as suite, RemoteLibrary(suite.url) as client:
            client.ingest(Book(id=work, text=text) for work, text in EXAMPLES.items())
            assert partners(client, "lamp-sutra") == {"lamp-commentary", "lamp-retranslation"}
            assert client.search(Query(text="朝夕搖船送人渡河"))
            assert client.layers("ferry-commentary")
            # The gateway's image has the fewest packages, so every topic's queries are put to it.
            client.ingest(HYMN_BOOKS)
            assert client.search("prajñā", language="sa")
            assert client.search("andhakāre yathā dīpo mārgaṃ darśayate niśi", language="sa", to="bo")
            for topic in (translations, layers, history, witnesses):
                topic.prepare(client)
                for name, calls in topic.ARGUMENTS.items():
                    assert all(list(getattr(client, name)(*it)) for it in calls), name
