"""Commands that are printed for users to copy into their shell."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

WINDOWS = os.name == "nt"


def quote(word: str) -> str:
    """One argument, for a POSIX shell or, on Windows, for Command Prompt, PowerShell and Git Bash alike."""
    if not WINDOWS:
        return shlex.quote(word)
    if re.fullmatch(r"[\w./:-]+", word):
        return word
    if re.search(r"[$`]", word):  # PowerShell, the default shell, would expand these between double quotes
        return "'" + word.replace("'", "''") + "'"
    return '"' + re.sub(r'(\\*)("|$)', lambda found: found[1] * 2 + (found[2] and '\\"'), word) + '"'


def _luigi() -> str:
    """The program that belongs to this Python. It is not on the PATH unless its virtual environment is active."""
    ours, found = shutil.which("luigi", path=Path(sys.executable).parent), shutil.which("luigi")
    if not ours or (found and Path(found).samefile(ours)):
        return "luigi"
    path = os.path.relpath(ours) if Path(ours).parent.parent.parent == Path.cwd() else ours
    # PowerShell takes a line that opens with a quotation mark for a string, unless `&` calls it.
    return (f"& {quote(path)}" if " " in path else path) if WINDOWS else quote(path)


def command(task: str, **options: object) -> str:
    """The line that runs a task: `run_dir=x` gives `--run-dir x`, True a bare flag, and "" or False nothing."""
    words = []
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        elif value is not False and (text := str(value)):
            words.append(f"{flag}{'=' if text.startswith('-') else ' '}{quote(text)}")
    return " ".join([_luigi(), "--module", "pipeline", task, *words])
