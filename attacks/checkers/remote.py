"""A FEVER 2.0 server, asked by `POST /predict`."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests

from attacks.checkers import network
from attacks.checkers.answers import Answer, read_answers
from attacks.checkers.checker import Checker, Question
from data.errors import UserError
from data.files.fingerprints import key
from data.files.io import parse_json

TOKEN_VARIABLE = "FEVER_GEM_TOKEN"
MAX_REPLY_BYTES = 16 * 2**20


def public_name(url: str) -> str:
    """The address without its query, which may hold a key."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise UserError("--checker: this address cannot be read.") from None
    if "@" in parts.netloc:
        raise UserError(f"--checker: a password in an address shows in process lists. Set {TOKEN_VARIABLE} instead.")
    return f"{parts.scheme}://{parts.netloc}{parts.path}"


class ServerChecker(Checker):
    """It finds its own evidence. A claim's own document goes with it, as `document`, only on request."""

    needs_document = False
    prefers_retrieval = True

    def __init__(self, url: str) -> None:
        super().__init__(public_name(url))
        parts = urlsplit(url)
        self._url = parts._replace(path=parts.path if parts.path.strip("/") else "/predict").geturl()
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not token.isascii() or not token.isprintable():
            raise UserError(f"{TOKEN_VARIABLE} holds a character that no header can carry.")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._secrets = [token, *network.secrets_in(url)]

    def key(self, cache: Path) -> str:
        return key(self._url)

    def _post(self, body: Any) -> tuple[int, str]:
        """Redirects are not followed, so that claims and the token go only where the user sent them."""
        deadline, content = time.monotonic() + network.time_limit(), bytearray()
        options: dict[str, Any] = {"timeout": network.time_limit(), "allow_redirects": False, "stream": True}
        try:
            with requests.post(self._url, json=body, headers=self._headers, **options) as reply:
                if reply.status_code in network.TRANSIENT_STATUSES:
                    raise network.Transient(f"HTTP {reply.status_code}", reply.headers)
                for chunk in reply.iter_content(2**14):
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES:
                        raise UserError(f"{self.name}: its reply is over {MAX_REPLY_BYTES >> 20} MB.")
                    if time.monotonic() > deadline:
                        raise TimeoutError
        except requests.Timeout:
            raise TimeoutError from None
        except requests.RequestException as error:  # its text would repeat the whole address
            raise network.Transient(type(error).__name__) from None
        return reply.status_code, content.decode("utf-8-sig", errors="replace")

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        instances = [
            {"id": index, "claim": q.claim} | ({"document": q.document} if q.document else {})
            for index, q in enumerate(questions)
        ]
        status, text = network.with_retries(lambda: self._post({"instances": instances}), self.name)
        if status != 200:
            hint = f" Set {TOKEN_VARIABLE} to its token." if status in (401, 403) else ""
            if status in (400, 404) and "/v1" in self.name:
                hint = " For an OpenAI-compatible endpoint, set OPENAI_BASE_URL and use chat:MODEL."
            raise UserError(f"{self.name}: answered HTTP {status} ({network.excerpt(text, self._secrets)}).{hint}")
        try:
            return self._read(text, questions)
        except UserError:
            # The message may quote the reply, so it is made again from a reply without secrets.
            self._read(network.masked(text, self._secrets), questions)
            raise UserError(f"{self.name}: its reply cannot be read.") from None

    def _read(self, text: str, questions: Sequence[Question]) -> list[Answer]:
        match parse_json(text, f"The reply of {self.name}"):
            case {"result": "success", "data": {"predictions": predictions}}:
                return read_answers(predictions, [q.claim for q in questions], self.name, by_id=True)
        raise UserError(f"{self.name}: its reply is no FEVER 2.0 success: {network.excerpt(text, ())}")
