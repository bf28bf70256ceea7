"""`/v1` and `/v2` are the same routes, for old clients and for new ones."""

import pytest
from starlette.testclient import TestClient

from tendrel.jobs import worker
from tendrel.options import Stage
from tendrel.requests import KeyRequest
from tendrel_gateway import versions
from tendrel_gateway.app import create_app
from tests.texts import EXAMPLES


@pytest.fixture
def client(wired):
    return TestClient(create_app(wired), base_url="http://localhost")


def test_both_versions_have_every_route_and_only_the_second_declares_its_enums_open(client):
    first, second = (client.get(path).json() for path in ("/openapi.json", "/v2/openapi.json"))
    assert [path.replace("/v1/", "/v2/") for path in first["paths"]] == list(second["paths"])
    schemas = second["components"]["schemas"]
    assert first["components"]["schemas"]["Work"]["properties"]["language"]["$ref"].endswith("/Language")
    language, kind = schemas["Work"]["properties"]["language"], schemas["Hit"]["properties"]["kind"]
    assert (language["type"], language["x-extensible-enum"], "enum" in language) == (
        "string",
        ["zh", "bo", "sa", "pi"],
        False,
    )
    assert ("exact" in kind["x-extensible-enum"], "enum" in kind) == (True, False)
    assert "enum" in schemas["Pass"], "a request still takes only the known values"


@pytest.mark.parametrize("prefix", versions.PREFIXES)
def test_each_version_needs_the_same_scopes_and_points_to_itself(client, wired, prefix):
    book = {"id": "sutra", "text": EXAMPLES["lamp-sutra"], "passes": ["literal"]}
    assert client.post(f"{prefix}/works", json=book).headers["location"].startswith(f"{prefix}/jobs/")
    reader = {"Authorization": f"Bearer {wired.create_key(KeyRequest(name='reader')).secret}"}
    assert client.get(f"{prefix}/caller").status_code == 401
    assert client.post(f"{prefix}/works", json=book, headers=reader).status_code == 403
    assert client.post(f"{prefix}/search", json={"text": "燈"}, headers=reader).status_code == 200
    assert client.get("/v2/openapi.json").status_code == 200


def test_the_first_version_shows_a_stage_that_it_lacks_as_the_nearest_one(client, context, monkeypatch):
    monkeypatch.setattr(versions, "V1_STAGES", versions.V1_STAGES - {Stage.SEEDS})
    job = client.post("/v1/works", json={"id": "sutra", "text": EXAMPLES["lamp-sutra"]}).json()["id"]
    worker.run_next(context)
    assert [client.get(f"{it}/jobs/{job}").json()["stage"] for it in versions.PREFIXES] == ["tokens", "seeds"]


def test_every_field_and_query_parameter_is_described(client):
    document = client.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    fields = {
        f"{name}.{field}": it for name in schemas for field, it in schemas[name].get("properties", {}).items()
    }
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    fields |= {
        f"{operation['operationId']}?{it['name']}": it
        for operation in operations
        for it in operation.get("parameters", ())
        if it["in"] == "query"
    }
    assert len(fields) > 400
    assert [name for name, it in fields.items() if not it.get("description")] == []
