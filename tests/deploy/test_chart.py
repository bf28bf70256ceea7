"""The Helm chart renders a suite whose commands, settings and addresses are the product's."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from deploy.local import WORKERS
from tendrel.settings import Settings
from tendrel_cli.main import app
from tendrel_worker.service import ALL_QUEUES
from tests.processes import needs

CHART = Path(__file__).parents[2] / "deploy/helm/tendrel"
SERVICES = ("tokenizer", "embedder", "index", "aligner", "tagger")
EVERYTHING = {
    "autoscaling": {"enabled": True, "selector": 'namespace="books"'},
    "grpcTlsSecret": "tls",
    "bucket": {"url": "s3://books/tendrel"},
    "settings": {"MAX_BODY_BYTES": 400000000, "PUBLIC_READING": True, "CORS_ORIGINS": "https://a.example"},
    "parts": {"tagger": {"image": "transformer", "settings": {"TAGGER": "bdrc"}}},
}


def helm(*arguments, values):
    needs("helm")
    run = subprocess.run(
        ["helm", *arguments, CHART, "-f", "-"], input=json.dumps(values), capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def rendered(values):
    documents = filter(None, yaml.safe_load_all(helm("template", "books", values=values)))
    return {(it["kind"], it["metadata"]["name"].removeprefix("books-")): it["spec"] for it in documents}


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["defaults", "everything"])
def test_each_part_has_a_real_command_real_settings_limits_and_probes(values):
    helm("lint", "--strict", values=values)
    specs = rendered(values)
    pods = {name: spec["template"]["spec"] for (_, name), spec in specs.items() if "template" in spec}
    assert pods.keys() == {"gateway", "worker", "migration", *SERVICES, *["indexer"] * bool(values)}
    for name, pod in pods.items():
        [container] = pod["containers"]
        command, *arguments = container["args"]
        get_command(app).commands[command].make_context(command, arguments)
        env = {
            it["name"][8:].lower(): it.get("value")
            for it in container["env"]
            if it["name"].startswith("TENDREL_")
        }
        settings = Settings(**{setting: value for setting, value in env.items() if value})
        assert env.keys() <= Settings.model_fields.keys()
        assert ("database_url" in env) == (name not in SERVICES or (name == "index" and bool(values)))
        assert bool(settings.bucket_url) == (bool(values) and name not in ("tokenizer", "tagger"))
        assert bool(settings.grpc_key if name in SERVICES else settings.grpc_ca) == bool(values)
        assert {it["name"] for it in container["volumeMounts"]} == {it["name"] for it in pod["volumes"]}
        assert container["resources"]["limits"]["memory"]
        assert name == "migration" or {"startupProbe", "livenessProbe", "readinessProbe"} <= container.keys()
        assert name != "indexer" or not settings.index_address
        for service in SERVICES if name not in (*SERVICES, "indexer") else ():
            [port] = specs["Service", service]["ports"]
            assert env[f"{service}_address"] == f"books-{service}:{port['port']}"
            assert (
                specs["Service", service]["selector"]
                == specs["Deployment", service]["selector"]["matchLabels"]
            )


def test_with_a_bucket_no_volume_outlives_its_pod_and_each_queue_has_a_worker():
    specs = rendered(EVERYTHING)
    assert "PersistentVolumeClaim" not in str(specs).replace("persistent", "Persistent")
    assert specs["Deployment", "index"]["replicas"] == 2
    commands = (specs["Deployment", it]["template"]["spec"]["containers"][0]["args"] for it in WORKERS)
    assert sorted(queue for command in commands for queue in command[2].split(",")) == sorted(ALL_QUEUES)


def test_taggers_and_aligners_are_scaled_by_queries_that_prometheus_accepts(tmp_path):
    needs("promtool")
    specs = rendered(EVERYTHING)
    scaled = {name: spec for (kind, name), spec in specs.items() if kind == "ScaledObject"}
    assert {name: spec["minReplicaCount"] for name, spec in scaled.items()} == {
        "worker": 1,
        "aligner": 1,
        "tagger": 0,
    }
    assert not any("replicas" in specs["Deployment", name] for name in scaled)
    rules = [
        {"record": name, "expr": spec["triggers"][0]["metadata"]["query"]} for name, spec in scaled.items()
    ]
    (tmp_path / "rules.yml").write_text(yaml.safe_dump({"groups": [{"name": "scaling", "rules": rules}]}))
    subprocess.run(["promtool", "check", "rules", tmp_path / "rules.yml"], check=True, capture_output=True)
    assert not any(kind == "ScaledObject" for kind, _ in rendered({}))
