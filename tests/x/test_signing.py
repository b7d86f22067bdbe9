"""The vector is the worked example on X's page "Creating a signature". Its keys are documentation values."""

from dataclasses import replace

import httpx2
import pytest

from greenroom.core.errors import GreenroomError
from greenroom.networks.x.credentials import KEYS, Credentials
from greenroom.networks.x.sandbox.signatures import is_signed, oauth_parameters
from greenroom.networks.x.settings import API, HOST, XSettings

EXAMPLE = Credentials(
    "xvz1evFS4wEEPTGEFPHBog",
    "kAcSOqF21Fu85e7zjz7ZN2U4ZRhfV3WpwPAoE3Z7kBw",
    "370773112-GmHxMAgYyLbNEtIKZeRNFsMKPR9EyMZeS9weJAEb",
    "LswwdoUaIvS8ltyTt5jkRh4J50vUPVVHtR2YPi5kE",
)
# The example's form field is in the query here, where it is signed in the same way.
URL = (
    "https://api.twitter.com/1.1/statuses/update.json?include_entities=true"
    "&status=Hello%20Ladies%20%2b%20Gentlemen%2c%20a%20signed%20OAuth%20request%21"
)


def test_the_client_and_the_sandbox_both_match_the_published_vector():
    header = EXAMPLE.authorization("POST", URL, 1318622958, nonce="kYjzVBB8Y0ZFabxSWbWovY3uYSQ2pTgmZeNu2VS4cg")
    oauth = oauth_parameters(header)

    assert oauth["oauth_signature"] == "hCtSmYh+iHYCEqBWrE7C7hYmtUk="
    assert is_signed("POST", URL, oauth, EXAMPLE.api_secret, EXAMPLE.token_secret)
    assert not is_signed("POST", URL + "&more=1", oauth, EXAMPLE.api_secret, EXAMPLE.token_secret)


async def test_the_sandbox_refuses_a_wrong_secret_a_stale_time_and_a_replay(on_x):
    scene = on_x()
    good, now, url = Credentials.read(scene.cast[0].secrets.get), scene.clock.now(), f"{API}/2/users/me"
    header = good.authorization("GET", url, now)
    wrong = replace(good, token_secret="another").authorization("GET", url, now)
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(scene.sandbox.apps[HOST])) as client:
        headers = (header, header, wrong, good.authorization("GET", url, now - 3600), "")
        statuses = [(await client.get(url, headers={"Authorization": each})).status_code for each in headers]

    assert statuses == [200, 401, 401, 401, 401]
    assert len(scene.breaches()) == 3


def test_a_partly_filled_set_of_secrets_names_what_is_missing():
    with pytest.raises(GreenroomError, match=r"no TWITTER_API_KEY_SECRET or TWITTER_ACCESS_TOKEN_SECRET\."):
        Credentials.read({"TWITTER_API_KEY": "a", "TWITTER_ACCESS_TOKEN": "b"}.get)


def test_the_secret_answers_to_its_other_name_and_is_never_shown():
    given = dict.fromkeys(KEYS, "value") | {"TWITTER_API_KEY_SECRET": None, "TWITTER_API_SECRET": "renamed"}
    credentials = Credentials.read(given.get)

    assert credentials.api_secret == "renamed"
    assert "renamed" not in repr(credentials)


def test_keys_go_only_to_x_or_to_loopback():
    assert XSettings(base_url="https://api.twitter.com/2/").base_url == API
    assert XSettings(base_url="http://127.0.0.1:8765").base_url == "http://127.0.0.1:8765"
    for url in ("http://api.x.com", "https://api.x.com.example.org"):
        with pytest.raises(ValueError, match="the key goes only to"):
            XSettings(base_url=url)
