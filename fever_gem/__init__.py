"""fever-gem from Python: `generate`, `score` and `export`, for notebooks and tests.

Each runs the Luigi task of its name, and takes that task's other parameters as keywords. The task runs in a process of
its own, so your modules may have any names; a function that you hand in is still called in your process.
"""

from fever_gem.api import Claims, Scores, export, generate, score
from fever_gem.tasks import Error

__all__ = ["Claims", "Error", "Scores", "export", "generate", "score"]
