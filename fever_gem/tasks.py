"""Running a task in another process, and answering its calls to the caller's functions.

This side imports none of our other packages: the caller's project may have a `data` or a `pipeline` of its own.
"""

import importlib.util
import json
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

ROOT = Path(__file__).parents[1]  # the folder that holds our packages
_START = "import sys; sys.path.insert(0, sys.argv.pop()); from fever_gem.runner import main; main()"


class Error(Exception):
    """A mistake that you can put right, or a gate that a checker failed. The message is the command's."""


@cache
def worker() -> ModuleType:
    """The module that calls users' functions for the commands too."""
    specification = importlib.util.spec_from_file_location("fever_gem.worker", ROOT / "attacks/checkers/worker.py")
    assert specification and specification.loader
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def run_task(task: str, parameters: Mapping[str, Any], functions: Mapping[str, Callable[..., Any]]) -> tuple[Path, str]:
    """The task's output and its summary. `functions` are named by the specs that stand for them in `parameters`."""
    takes_documents = {spec: worker().document_parameter(function) is not None for spec, function in functions.items()}
    command = [sys.executable, "-P", "-c", _START, str(ROOT)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def send(message: object) -> None:
            with suppress(OSError):  # it has ended, which the loop below will find
                print(json.dumps(message, default=str), file=process.stdin, flush=True)

        try:
            send([task, parameters, takes_documents])
            for line in process.stdout or ():
                match json.loads(line):
                    case {"call": spec, "items": items, "documents": documents}:
                        send(worker().call(functions[spec], items, documents))
                    case {"error": message}:
                        raise Error(message)
                    case {"output": output, "summary": summary}:
                        return Path(output), summary
        except BaseException:  # also the caller's own exception, and Ctrl-C
            process.kill()
            raise
    raise Error(f"{task} ended with status {process.returncode}. Its own message went to standard error.")
