"""A chat model as a checker: `chat:MODEL`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from attacks.checkers import endpoint
from attacks.checkers.answers import NO_ANSWER, Answer
from attacks.checkers.checker import Checker, Question
from attacks.checkers.network import concurrently
from attacks.checkers.options import split_options
from attacks.checkers.replies import label_in
from data.errors import UserError
from data.files.fingerprints import key
from data.files.tables import read_bytes, text_of

PROMPT = Path(__file__).with_name("prompt.txt")
REMINDER = "Reply with only the label that was asked for."
# A few refusals must not stop a long job, but a model that mostly names no label cannot be scored.
SPARE_REPLIES, SPARE_SHARE = 3, 0.1


class ChatChecker(Checker):
    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        model, options = split_options(spec, ("prompt", *endpoint.OPTIONS))
        path = Path(options.get("prompt", PROMPT)).expanduser()
        self._prompt = text_of(read_bytes(path), str(path)).replace("\r\n", "\n").strip()
        if "{claim}" not in self._prompt:
            raise UserError(f"{path}: a prompt must hold {{claim}}, and may hold {{document}}.")
        if unknown := re.search(r"\{(?!claim\}|document\})\w+\}", self._prompt):
            raise UserError(f"{path}: {unknown[0]} would not be filled in. Write {{claim}} or {{document}}.")
        self.takes_document = self.needs_document = "{document}" in self._prompt
        self._endpoint = endpoint.Endpoint(spec, model, options)
        self.tokens = self._endpoint.tokens
        self._asked = self._unanswered = 0

    def key(self, cache: Path) -> str:
        return key(self._endpoint.key, self._prompt)

    def _converse(self, question: Question) -> str:
        """A reply that names no label gets one reminder."""
        filled = re.sub(r"\{(claim|document)\}", lambda field: getattr(question, field[1]), self._prompt)
        messages = [{"role": "user", "content": filled}]
        try:
            if label_in(reply := self._endpoint.reply(messages)):
                return reply
            said = [{"role": "assistant", "content": reply}, {"role": "user", "content": REMINDER}] if reply else []
            return self._endpoint.reply(messages + said)
        except endpoint.TooLong as error:
            raise UserError(
                f"{error}\nThe claim {question.claim[:80]!r} has a document of {len(question.document):,} characters. "
                "Shorten it, give the model a longer context, or limit its replies with +tokens=N."
            ) from None

    def stream(self, questions: Sequence[Question]) -> Iterator[dict[int, Answer]]:
        for index, reply in concurrently(self._converse, questions, self._endpoint.parallel):
            label = label_in(reply)
            self._asked += 1
            self._unanswered += label is None
            if not label and self._unanswered > SPARE_REPLIES + SPARE_SHARE * self._asked:
                cure = (
                    f", such as {self._endpoint.excerpt(reply)!r}. Try another model, or your own +prompt=FILE."
                    if reply
                    else ". The last was empty, as when a model refuses, or uses up +tokens=N on thinking."
                )
                raise UserError(f"{self.name}: {self._unanswered} of {self._asked} replies name no label{cure}")
            yield {index: Answer(label or NO_ANSWER)}
