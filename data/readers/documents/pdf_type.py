"""What is usual in one PDF: its type size, leading, margin and hyphenation."""

import html
import re
from collections import Counter
from itertools import pairwise

from data.readers.documents.pdf_lines import Line
from data.readers.documents.plain import BULLET

Box = list[Line]  # the lines of one paragraph, item or cell

_COMPOUND = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")


def _frequency(word: str) -> float:
    """In English, on the Zipf scale: 3 is once in a million words."""
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "en")


def _is_address(before: str, after: str) -> bool:
    """Whether a line ends inside a web or email address, which may be broken anywhere."""
    end, start = before.split()[-1], after.split()[0]
    return bool(re.search(r"^\(?https?:|\w@", end) and re.search(r"/|\.[a-z]", start) and not start.startswith("http"))


def _is_cut(before: str, after: str) -> bool:
    """Whether a line ends inside a word with no hyphen, as a word that is wider than its cell does."""
    if " " in before or not re.fullmatch(r"[\w.-]{8,}\w", before) or not re.match(r"[a-z_]", after):
        return _is_address(before, after)
    start = after.split()[0]
    is_name = start == after or "_" in start or _frequency(start) < 3
    return _frequency(before) < 1.5 and (is_name or _frequency(before + start) > 2)


class Typesetting:
    def __init__(self, lines: list[Line]) -> None:
        sizes = Counter[float]()
        for line in lines:
            sizes[round(line.size, 1)] += len(line.text)
        self.size = max(sizes, key=sizes.__getitem__, default=1.0) or 1.0
        self.typewritten = 2 * sum(line.monospaced for line in lines) > len(lines) and not any(
            len(line.text) > 40 for line in lines if not line.monospaced
        )
        wrapped = [(a, b) for a, b in pairwise(lines) if b.text[0].islower() and b.y > a.y and len(a.text) > 25]
        steps = Counter(round((b.y - a.y) / self.size, 1) for a, b in wrapped)
        self.leading = max(steps, key=steps.__getitem__, default=1.3)  # from baseline to baseline, in font sizes
        self._rights = sorted({round(a.right) for a, _ in wrapped})
        self._words = Counter(word.lower() for line in lines for word in _COMPOUND.findall(line.text))
        self._hyphenates = any(self._usage(a.text, b.text) > 0 for a, b in wrapped if a.text.endswith("-"))

    def is_full(self, line: Line, following: Line) -> bool:
        """Whether the next line's first word did not fit on this one."""
        return not self._rights or line.right + following.first_word + 2 * line.size > self._margin(line)

    def _margin(self, line: Line) -> float:
        widest = self._rights[-1]
        in_left_column = 3 * sum(right < 0.55 * widest for right in self._rights) > len(self._rights) > 8
        return 0.5 * widest if in_left_column and line.left < 0.4 * widest else widest

    def _halves(self, before: str, after: str) -> tuple[str, str]:
        return re.split(r"[\W\d_]", before[-40:-1])[-1].lower(), re.split(r"[\W\d_]", after[:40])[0].lower()

    def _usage(self, before: str, after: str) -> int:
        """How much more often the document has a broken word without its hyphen than with it."""
        halves = self._halves(before, after)
        return self._words["".join(halves)] - self._words["-".join(halves)] if all(halves) else -1

    def _was_broken(self, before: str, after: str) -> bool:
        if usage := self._usage(before, after):
            return usage > 0
        first, second = self._halves(before, after)
        whole, parts = _frequency(first + second), min(_frequency(half) for half in (first, second))
        return whole > parts or (self._hyphenates and (parts < 2.5 or whole > 2.7))

    def text(self, box: Box) -> str:
        parts = [box[0].text]
        for line in box[1:]:
            same_case = line.text[0].islower() or (parts[-1][-3:] + line.text[:2]).isupper()
            if re.search(r"\w-$", parts[-1]) and same_case and self._was_broken(parts[-1], line.text):
                parts[-1] = parts[-1][:-1]
            elif not re.search(r"[^\s-][-–—/]$|\xad$", parts[-1]) and not _is_cut(parts[-1], line.text):
                parts.append(" ")
            parts.append(line.text)
        return html.escape("".join(parts), quote=False)

    def heading_level(self, box: Box) -> int:
        """0 for what is no heading. Larger type has a lower level."""
        text = self.text(box)
        if box[0].size > 1.08 * self.size and len(box) <= 4 and len(text.split()) < 30:
            return max(1, round(100 - 2 * box[0].size))
        is_bold = all(line.bold for line in box) and not BULLET.match(text)
        return 100 if is_bold and len(text.split()) <= 12 and not text.endswith((".", ":", "!")) else 0
