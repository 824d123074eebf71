"""What `--checker` and `--judge` can name."""

from collections.abc import Sequence
from pathlib import Path

from attacks.checkers import endpoint, function, nli, remote
from attacks.checkers.chat import ChatChecker
from attacks.checkers.checker import Checker
from data.errors import UserError
from data.files.fingerprints import key

FORMS = "panel, nli:MODEL, chat:MODEL, python:FILE_OR_MODULE:FUNCTION, or a FEVER 2.0 /predict URL"
CHECKER_HELP = f"Comma-separated: {FORMS}."
PANEL = (
    "nli:MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "nli:cross-encoder/nli-deberta-v3-small",
    "nli:cross-encoder/nli-MiniLM2-L6-H768",
)
_KINDS = {nli.PREFIX: nli.NliChecker, endpoint.PREFIX: ChatChecker, function.PREFIX: function.FunctionChecker}


def _is_url(spec: str) -> bool:
    return spec.lower().startswith(("http://", "https://"))


def read_specs(listed: str, flag: str = "--checker") -> list[str]:
    specs = [part.strip() for part in listed.split(",") if part.strip()]
    for number, spec in enumerate(specs, 1):
        if not (spec.lower() == "panel" or _is_url(spec) or spec.startswith(tuple(_KINDS))):
            shown = f"entry {number}" if "@" in spec or "?" in spec else spec
            raise UserError(f"{flag} {shown}: write {FORMS}.")
    specs = list(dict.fromkeys(one for spec in specs for one in (PANEL if spec.lower() == "panel" else [spec])))
    if len({name_of(spec) for spec in specs}) < len(specs):
        raise UserError(f"{flag}: two addresses differ only in their query, so their scores would mix.")
    return specs


def name_of(spec: str) -> str:
    return remote.public_name(spec) if _is_url(spec) else spec


def open_checker(spec: str) -> Checker:
    """The checker that one of `read_specs`' entries names. A function is imported; nothing is asked yet."""
    return remote.ServerChecker(spec) if _is_url(spec) else _KINDS[spec.partition(":")[0] + ":"](spec)


def checker_key(specs: Sequence[str], cache: Path) -> str:
    """A classifier is known by its files, a function by all that it imports, and a server only by its address."""
    return key([open_checker(spec).key(cache) for spec in specs])
