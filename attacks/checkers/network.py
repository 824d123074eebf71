"""What calls to servers share: a time limit on the whole reply, retries, and messages without secrets."""

import os
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import islice
from typing import TypeVar
from urllib.parse import parse_qsl, quote, quote_plus, urlsplit

from data.errors import UserError

TIMEOUT_VARIABLE = "FEVER_GEM_TIMEOUT"
TIMEOUT_SECONDS = 120.0
WAITS = (1.0, 4.0, 15.0)  # before each retry, where the server names no time
RATE_LIMIT_RETRIES = 12  # where it does
LONGEST_WAIT = 300.0
TRANSIENT_STATUSES = (408, 425, 429, 500, 502, 503, 504, 529)

Item = TypeVar("Item")
Result = TypeVar("Result")


class Transient(Exception):
    """A failure that another try may mend."""

    def __init__(self, cause: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(cause)
        self.retry_after = _seconds((headers or {}).get("retry-after", ""))


def _seconds(retry_after: str) -> float | None:
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    return None


def time_limit() -> float:
    given = os.environ.get(TIMEOUT_VARIABLE, "").strip()
    with suppress(ValueError):
        if 0 < (seconds := float(given or TIMEOUT_SECONDS)) <= 86_400:
            return seconds
    raise UserError(f"{TIMEOUT_VARIABLE} is {given!r}. Give a number of seconds, up to a day.")


def _started(work: Callable[[], Result]) -> Future[Result]:
    """In a daemon thread: a pool's threads would hold up Ctrl-C until a slow server had answered."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def with_retries(request: Callable[[], Result], name: str, if_slow: str = "") -> Result:
    """HTTP libraries limit each wait for a byte, so a reply that trickles in would have no limit but this one."""
    waits, tries = iter(WAITS), 0
    while True:
        tries += 1
        try:
            return _started(request).result(time_limit())
        except TimeoutError:
            failure = Transient(
                f"no whole reply within {time_limit():g} s; {TIMEOUT_VARIABLE} sets that limit{if_slow}"
            )
        except Transient as error:
            failure = error
        named = failure.retry_after is not None and tries <= RATE_LIMIT_RETRIES
        if (wait := failure.retry_after if named else next(waits, None)) is None:
            raise UserError(f"{name}: failed {tries} times ({failure}).")
        if (wait := max(wait, failure.retry_after or 0)) > LONGEST_WAIT:
            raise UserError(f"{name}: asks for a wait of {wait:,.0f} s ({failure}). Try again then.")
        time.sleep(wait)


def concurrently(work: Callable[[Item], Result], items: Iterable[Item], at_once: int) -> Iterator[tuple[int, Result]]:
    """Each item's index and result, as it comes. After a failure nothing is started, but what is under way counts."""
    waiting, running = enumerate(items), dict[Future[Result], int]()
    finished: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
    failure: BaseException | None = None
    while True:
        for index, item in islice(waiting, 0 if failure else at_once - len(running)):
            running[future := _started(partial(work, item))] = index
            future.add_done_callback(finished.put)
        if not running:
            break
        index = running.pop(future := finished.get())
        if future.exception():
            failure = failure or future.exception()
        else:
            yield index, future.result()
    if failure:
        raise failure


def secrets_in(url: str) -> list[str]:
    parts = urlsplit(url)
    return [parts.password or "", *(value for _, value in parse_qsl(parts.query))]


def masked(message: str, secrets: Iterable[str]) -> str:
    """For messages alone, since a server may quote what it was sent. An answer is never masked."""
    for secret in sorted((secret for secret in secrets if len(secret) > 3), key=len, reverse=True):
        for form in (secret, quote(secret, safe=""), quote_plus(secret), secret.replace("/", "\\/")):
            message = message.replace(form, "***")
    return message


def excerpt(reply: str, secrets: Iterable[str]) -> str:
    """Masked before it is cut, so that no part of a secret is left."""
    return " ".join(masked(reply, secrets).split())[:300]
