"""A FEVER 2.0 server, asked by `POST /predict`."""

import os
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import requests

from attacks.checkers.answers import Answer, read_answers
from data.errors import UserError
from data.files.io import parse_json

TOKEN_VARIABLE = "FEVER_GEM_TOKEN"
BATCH = 32
TIMEOUT_SECONDS = 120.0
WAITS = (1.0, 4.0, 15.0)  # before each retry
MAX_REPLY_BYTES = 16 * 2**20
_PASSING = (408, 425, 429, 500, 502, 503, 504)


def public_name(url: str) -> str:
    """The address without its query, which may hold a key."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise UserError("--checker: this address cannot be read.") from None
    if "@" in parts.netloc:
        raise UserError(f"--checker: a password in an address shows in process lists. Set {TOKEN_VARIABLE} instead.")
    return f"{parts.scheme}://{parts.netloc}{parts.path}"


class _Passing(Exception):
    """A failure that another try may mend."""


class Server:
    def __init__(self, url: str) -> None:
        self.name, parts = public_name(url), urlsplit(url)
        self._url = parts._replace(path=parts.path if parts.path.strip("/") else "/predict").geturl()
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not token.isascii() or not token.isprintable():
            raise UserError(f"{TOKEN_VARIABLE} holds a character that no header can carry.")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        secrets = [token, *(value for _, value in parse_qsl(parts.query))]
        self._secrets = [secret for secret in secrets if len(secret) > 3]

    def _post(self, body: Any) -> tuple[int, str]:
        """Redirects are not followed, so that claims and the token go only where the user sent them."""
        deadline, content = time.monotonic() + TIMEOUT_SECONDS, bytearray()
        options: dict[str, Any] = {"timeout": TIMEOUT_SECONDS, "allow_redirects": False, "stream": True}
        try:
            with requests.post(self._url, json=body, headers=self._headers, **options) as reply:
                if reply.status_code in _PASSING:
                    raise _Passing(f"HTTP {reply.status_code}")
                for chunk in reply.iter_content(2**14):
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                        raise UserError(f"{self.name}: its reply is over {MAX_REPLY_BYTES >> 20} MB, or does not end.")
        except requests.Timeout:
            raise _Passing(f"no reply within {TIMEOUT_SECONDS:g} s") from None
        except requests.RequestException as error:  # its text would repeat the whole address
            raise _Passing(type(error).__name__) from None
        text = content.decode(errors="replace")
        for secret in self._secrets:  # a server may quote what it was sent
            text = text.replace(secret, "***")
        return reply.status_code, text

    def _post_with_retries(self, body: Any) -> tuple[int, str]:
        for wait in WAITS:
            try:
                return self._post(body)
            except _Passing:
                time.sleep(wait)
        try:
            return self._post(body)
        except _Passing as failure:
            raise UserError(f"{self.name}: failed {len(WAITS) + 1} times ({failure}).") from None

    def _ask_batch(self, claims: Sequence[str]) -> list[Answer]:
        status, text = self._post_with_retries({"instances": [{"id": n, "claim": c} for n, c in enumerate(claims)]})
        if status != 200:
            hint = f" Set {TOKEN_VARIABLE} to its token." if status in (401, 403) else ""
            raise UserError(f"{self.name}: answered HTTP {status} ({' '.join(text.split())[:200]}).{hint}")
        match parse_json(text, f"The reply of {self.name}"):
            case {"result": "success", "data": {"predictions": predictions}}:
                return read_answers(predictions, claims, self.name)
        raise UserError(f"{self.name}: its reply is no FEVER 2.0 success: {' '.join(text.split())[:200]}")

    def ask(self, claims: Sequence[str]) -> list[Answer]:
        return [
            answer
            for start in range(0, len(claims), BATCH)
            for answer in self._ask_batch(claims[start : start + BATCH])
        ]
