"""A service with a token and TLS answers only the callers that have both."""

import pytest
import trustme

from tendrel.contracts import Tokenizer
from tendrel.errors import BadInputError, UnavailableError
from tendrel.runtime.blobs import Folder
from tendrel.runtime.rpc.client import INTERACTIVE, Replicas
from tendrel.runtime.rpc.security import server_credentials
from tendrel.runtime.rpc.server import Server
from tendrel.settings import Settings
from tendrel_cli.services import WiredServices
from tendrel_tokenizer.service import TokenizerService


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    pems = {"ca": authority.cert_pem, "other": trustme.CA().cert_pem, "key": issued.private_key_pem}
    for name, pem in (pems | {"certificate": issued.cert_chain_pems[0]}).items():
        pem.write_to_path(folder / name)
    return folder


@pytest.fixture(scope="module")
def address(folder):
    tls = server_credentials(folder / "certificate", folder / "key")
    server = Server({Tokenizer: TokenizerService()}, "127.0.0.1:0", "secret", tls)
    yield f"127.0.0.1:{server.port}"
    server.stop(0)


@pytest.mark.parametrize("replicas", [1, 2])
def test_a_caller_with_the_token_and_the_authority_is_answered(address, folder, replicas):
    addresses = ",".join([address] * replicas)
    settings = Settings(tokenizer_address=addresses, grpc_token="secret\n", grpc_ca=folder / "ca")
    assert len(WiredServices(settings, Folder(folder), bulk=False).tokenizer.tokenize(["如是我聞"])[0]) == 4


@pytest.mark.parametrize(
    ("token", "authority", "message", "is_serving"),
    [
        (None, "ca", "refuses its caller's token", True),
        ("wrong", "ca", "refuses its caller's token", True),
        ("secret", "other", "No TLS connection", False),
        ("secret", None, "is down", False),
    ],
)
def test_any_other_caller_is_refused(address, folder, token, authority, message, is_serving):
    replicas = Replicas("tokenizer", address, INTERACTIVE, token, authority and folder / authority)
    with pytest.raises(UnavailableError, match=message):
        replicas.stub(Tokenizer).tokenize(["如是我聞"])
    assert replicas.is_serving() is is_serving


def test_half_of_the_settings_or_a_bad_file_is_named(folder):
    for certificate, key, message in [
        (folder / "certificate", None, "both"),
        (folder / "ca", folder / "none", "none"),
    ]:
        with pytest.raises(BadInputError, match=message):
            server_credentials(certificate, key)
