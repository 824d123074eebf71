"""The other side of `tasks.py`: the process in which a task runs."""

import io
import json
import signal
import uuid
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pipeline
from attacks.checkers import function
from attacks.checkers.worker import private_pipes
from data.errors import UserError


@dataclass
class _CallersFunction:
    """Nothing shows whether such a function has changed, so its key is new each time and no answer is reused."""

    spec: str
    takes_documents: bool
    incoming: IO[str]
    outgoing: IO[str]
    identity: str = uuid.uuid4().hex

    def key(self, cache: Path) -> str:
        return f"{self.spec} {self.identity}"

    def __call__(self, items: Sequence[object], documents: Sequence[str] | None = None) -> Any:
        print(json.dumps({"call": self.spec, "items": items, "documents": documents}), file=self.outgoing, flush=True)
        return json.loads(self.incoming.readline())


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    incoming, outgoing = private_pipes()
    name, parameters, functions = json.loads(incoming.readline())
    for spec, takes_documents in functions.items():
        function.callables[spec] = _CallersFunction(spec, takes_documents, incoming, outgoing)
    task, summary = getattr(pipeline, name), io.StringIO()
    try:
        if unknown := sorted(set(parameters) - set(known := task.get_param_names())):
            raise UserError(f"{name} has no parameter {unknown[0]}. It has: {', '.join(known)}.")
        with redirect_stdout(summary):
            reply = {"output": str(task(**parameters).execute()), "summary": summary.getvalue()}
    except (UserError, OSError) as error:
        reply = {"error": str(error)}
    print(json.dumps(reply), file=outgoing, flush=True)
