"""A chat model at an OpenAI-compatible endpoint, which `OPENAI_BASE_URL` and `OPENAI_API_KEY` name."""

import os
import re
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from attacks.checkers import network
from attacks.checkers.options import whole_option
from data.errors import UserError
from data.files.fingerprints import key

PREFIX = "chat:"
OPTIONS = ("parallel", "tokens")
PARALLEL = 8

_THOUGHT = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.S | re.I)
_TOO_LONG = re.compile(r"context[ _](?:size|length|window)|too long", re.I)


class TooLong(UserError):
    """The messages do not fit into the model's context."""


def without_thoughts(reply: str) -> str:
    """A template may open the block itself, and a length limit may leave it open."""
    return _THOUGHT.sub("", reply).strip()


class Endpoint:
    def __init__(self, spec: str, model: str, options: Mapping[str, str]) -> None:
        import openai

        self._name, self._model = spec, model
        self.parallel = whole_option(spec, "parallel", options.get("parallel", str(PARALLEL)), 256)
        self.tokens: Counter[str] = Counter()
        self._counting = threading.Lock()
        self._settings: dict[str, Any] = {"temperature": 0}
        if "tokens" in options:
            self._settings["max_tokens"] = whole_option(spec, "tokens", options["tokens"], 10**6)
        api_key, url = (os.environ.get(name, "").strip() for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"))
        if not api_key and not url:
            raise UserError(f"{spec}: set OPENAI_API_KEY, or OPENAI_BASE_URL for a server other than OpenAI's.")
        if not api_key.isascii() or not api_key.isprintable():
            raise UserError("OPENAI_API_KEY holds a character that no header can carry.")
        if "OPENAI_BASE_URL" in os.environ and not re.match(r"https?://[^\s/]", url, re.I):
            raise UserError("OPENAI_BASE_URL must be an address such as http://localhost:8080/v1.")
        try:
            self._secrets = [api_key, *network.secrets_in(url)]
            self._client = openai.OpenAI(
                api_key=api_key or "none",  # the client wants one, though a local server does not
                base_url=url or None,
                timeout=network.time_limit(),
                max_retries=0,  # its own retries would not know of the limit on a whole reply
                http_client=openai.DefaultHttpxClient(follow_redirects=False),
            )
        except UserError:
            raise
        except Exception:  # the HTTP library's error would repeat the address
            raise UserError("OPENAI_BASE_URL cannot be read as an address.") from None
        self.key = key(url, model, self._settings)

    def excerpt(self, text: str) -> str:
        return network.excerpt(text, self._secrets)

    def _adapted(self, sent: Mapping[str, Any], complaint: str) -> bool:
        """Reasoning models take no temperature, and have another name for the length limit."""
        settings = dict(sent)
        if "temperature" in complaint:
            settings.pop("temperature", None)
        if "max_completion_tokens" in complaint and "max_tokens" in settings:
            settings["max_completion_tokens"] = settings.pop("max_tokens")
        if settings != sent:
            self._settings = settings
        return settings != sent

    def _request(self, messages: Any) -> Any:
        import openai

        sent = self._settings
        try:
            return self._client.chat.completions.create(model=self._model, messages=messages, **sent)
        except openai.APITimeoutError:
            raise TimeoutError from None
        except openai.APIConnectionError:
            raise network.Transient("no connection; check OPENAI_BASE_URL") from None
        except openai.APIStatusError as error:
            cause = f"HTTP {error.status_code}: {self.excerpt(error.response.text)}"
            if error.status_code in network.TRANSIENT_STATUSES and error.code != "insufficient_quota":
                raise network.Transient(cause, error.response.headers) from None
            if error.code == "content_filter":
                return None
            if error.status_code == 400 and self._adapted(sent, error.response.text):
                return self._request(messages)
            if error.status_code == 413 or (error.status_code == 400 and _TOO_LONG.search(error.response.text)):
                raise TooLong(f"{self._name}: answered {cause}.") from None
            hints = {401: " Check OPENAI_API_KEY.", 404: " Check the model, and that OPENAI_BASE_URL ends in /v1."}
            raise UserError(f"{self._name}: answered {cause}.{hints.get(error.status_code, '')}") from None
        except (openai.OpenAIError, ValueError) as error:
            raise UserError(f"{self._name}: its reply cannot be read ({self.excerpt(str(error))}).") from None

    def reply(self, messages: Sequence[Mapping[str, str]]) -> str:
        """What the model says, without its thoughts. Empty where it refused, or ran out of tokens while thinking."""
        if_slow = ", which includes the server's queue: try +parallel=1" if self.parallel > 1 else ""
        if (completion := network.with_retries(lambda: self._request(messages), self._name, if_slow)) is None:
            return ""
        try:
            content = completion.choices[0].message.content
        except (AttributeError, IndexError, TypeError):
            raise UserError(f"{self._name}: its reply is no chat completion: {self.excerpt(str(completion))}") from None
        with self._counting:
            for kind in ("prompt", "completion") if completion.usage else ():
                self.tokens[kind] += getattr(completion.usage, f"{kind}_tokens", 0) or 0
        if isinstance(content, list):  # some servers answer in parts
            content = "".join(part.get("text", "") for part in content if isinstance(part, dict))
        return without_thoughts(str(content or ""))
