"""Accounts on the real server that `.ci/snac` starts."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

from tests.social.relay import http

URL = os.getenv("TEST_MASTODON_URL", "")
_SCRIPT = Path(__file__).parents[2] / ".ci" / "snac"
_ENVIRONMENT = dict(os.environ)  # before a test clears it


@dataclass(frozen=True)
class User:
    handle: str
    token: str

    @classmethod
    def new(cls, name):
        handle = f"{name}_{token_hex(3)}"
        made = subprocess.run([_SCRIPT, "user", handle], env=_ENVIRONMENT, capture_output=True, text=True, check=True)
        return cls(handle, made.stdout.strip())

    def call(self, method, path, **options):
        reply = http().request(method, f"{URL}/api{path}", headers={"Authorization": f"Bearer {self.token}"}, **options)
        return reply.raise_for_status().json()

    def post(self, text, parent_id=None, visibility="public", **fields):
        body = {
            "status": text,
            "visibility": visibility,
            **fields,
            **({"in_reply_to_id": parent_id} if parent_id else {}),
        }
        return self.call("POST", "/v1/statuses", json=body)

    def profile(self, **changes):
        if changes:
            self.call("PATCH", "/v1/accounts/update_credentials", data=changes)
        return self.call("GET", "/v1/accounts/verify_credentials")

    def listed(self):
        """What anybody can read on its profile."""
        return self.call("GET", f"/v1/accounts/{self.profile()['id']}/statuses", params={"limit": 1000})

    def answers_to(self, status_id):
        below = self.call("GET", f"/v1/statuses/{status_id}/context").get("descendants", [])
        mine = [each for each in below if each["account"]["username"] == self.handle]
        return [each for each in mine if each["in_reply_to_id"] == status_id]

    def mentions(self):
        page = self.call("GET", "/v1/notifications", params={"limit": 1000})
        return {each["status"]["id"]: each["status"] for each in page if each["type"] == "mention"}
