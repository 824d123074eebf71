"""What `--checker` can name."""

from collections.abc import Sequence
from functools import partial

from attacks.checkers import function, remote
from attacks.checkers.answers import Checker
from data.errors import UserError
from data.index.retrieval import Retriever

CHECKER_HELP = "Comma-separated: panel, nli:MODEL, a FEVER 2.0 /predict URL, or python:FILE_OR_MODULE:FUNCTION."
PANEL = (
    "nli:MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "nli:cross-encoder/nli-deberta-v3-small",
    "nli:cross-encoder/nli-MiniLM2-L6-H768",
)


def _is_url(spec: str) -> bool:
    return spec.lower().startswith(("http://", "https://"))


def read_specs(listed: str) -> list[str]:
    specs = [part.strip() for part in listed.split(",") if part.strip()]
    for place, spec in enumerate(specs, 1):
        if not (spec.lower() == "panel" or _is_url(spec) or spec.startswith(("nli:", "python:"))):
            shown = f"entry {place}" if "@" in spec or "?" in spec else spec
            raise UserError(f"--checker {shown}: write panel, nli:MODEL, a URL or python:FILE_OR_MODULE:FUNCTION.")
    specs = list(dict.fromkeys(one for spec in specs for one in (PANEL if spec.lower() == "panel" else [spec])))
    if len({name_of(spec) for spec in specs}) < len(specs):
        raise UserError("--checker: two addresses differ only in their query, so their scores would mix.")
    return specs


def name_of(spec: str) -> str:
    return remote.public_name(spec) if _is_url(spec) else spec


def nli_models(specs: Sequence[str]) -> list[str]:
    return [spec.removeprefix("nli:") for spec in specs if spec.startswith("nli:")]


def open_checker(spec: str, retriever: Retriever | None) -> Checker:
    """Only an NLI checker needs the retriever."""
    if _is_url(spec):
        return Checker(name_of(spec), remote.Server(spec).ask)
    if spec.startswith("python:"):
        return Checker(spec, partial(function.check, spec.removeprefix("python:")))
    from attacks.checkers import nli

    assert retriever
    return Checker(spec, partial(nli.check, spec.removeprefix("nli:"), retriever))
