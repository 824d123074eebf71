"""The lines of text on a PDF's pages, from PDFium, in the order in which they are drawn."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from statistics import median

import pypdfium2
import pypdfium2.raw as pdfium

from data.errors import UserError
from data.readers.documents.plain import BULLET, CONTENTS_LINE, NUMBER
from data.text.cleaning import RAISED

MAX_PAGES = 5000
MAX_CHARACTERS = 16 * 2**20
CELL_GAP = 0.95  # of the font's size; a wider gap in a line parts two cells
MARGIN = 0.12  # of the page's height; running headers and footers lie in it

_BOLD = re.compile(rb"bold|black|heavy|demi|bx\d|-medi|,b", re.I)
_MONOSPACED = re.compile(rb"mono|courier|consol|menlo|tt\d+$", re.I)
_WORD = re.compile(r"[^\s\x02\ufffe]*[\x02\ufffe]|\S+")  # PDFium joins the halves of a word that a hyphen broke
_SPELLED_OUT = str.maketrans(
    {"\x02": "-", "\ufffe": "-", "\0": "", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
_TRAILING_DIGITS = re.compile(r"(?<=\D)\d{1,3}\W{0,3}$")
_FOOTNOTE = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:#|[ivx]+)(?: ?(?:of|/) ?#)?\W*", re.I)


@dataclass(slots=True)
class Line:
    """A word, a line, or a line of one cell. Lengths are in points, and `y` is its baseline, from the page's top."""

    text: str
    page: int
    left: float
    right: float
    y: float
    size: float
    bold: bool
    monospaced: bool
    first_word: float = 0  # its width
    in_margin: bool = False


def _words(page: pypdfium2.PdfPage, number: int) -> Iterator[Line]:
    """Those that run from left to right: a watermark, or a stamp along the edge, does not."""
    height, turn = page.get_height(), math.radians(page.get_rotation())
    top = page.get_bbox()[3]
    cos, sin = round(math.cos(turn)), round(math.sin(turn))
    matrix, box, font = pdfium.FS_MATRIX(), pdfium.FS_RECTF(), ctypes.create_string_buffer(128)
    with closing(page.get_textpage()) as text_page:
        raw = text_page.raw
        codes = (pdfium.FPDFText_GetUnicode(raw, index) for index in range(text_page.count_chars()))
        text = "".join(chr(code) if code < 0xD800 or 0xDFFF < code < 0x110000 else "\0" for code in codes)
        x, y = ctypes.c_double(), ctypes.c_double()
        for word in _WORD.finditer(text):
            start = word.start()
            pdfium.FPDFText_GetMatrix(raw, start, matrix)
            along, across = matrix.a * cos + matrix.b * sin, matrix.b * cos - matrix.a * sin
            if along <= 0 or abs(across) > 0.1 * along or not (spelled := word[0].translate(_SPELLED_OUT)):
                continue
            pdfium.FPDFText_GetCharOrigin(raw, start, x, y)
            pdfium.FPDFText_GetLooseCharBox(raw, word.end() - 1, box)
            pdfium.FPDFText_GetFontInfo(raw, start, font, len(font), None)
            left = x.value * cos + y.value * sin
            right = max(box.left * cos + box.bottom * sin, box.right * cos + box.top * sin, left)
            down = (x.value * sin - y.value * cos) + (top if cos > 0 else height * (sin < 0))
            size = abs(pdfium.FPDFText_GetFontSize(raw, start) * (matrix.d * cos - matrix.c * sin)) or 1.0
            if digits := _TRAILING_DIGITS.search(spelled):
                mark = word.start() + digits.start()
                if pdfium.FPDFText_GetFontSize(raw, mark) < 0.85 * pdfium.FPDFText_GetFontSize(raw, start):
                    spelled = spelled[: digits.start()] + spelled[digits.start() :].translate(RAISED)
            style = bool(_BOLD.search(font.value)), bool(_MONOSPACED.search(font.value))
            yield Line(
                spelled, number, left, right, down, size, *style, in_margin=not MARGIN < down / height < 1 - MARGIN
            )


def _line(words: list[Line]) -> Line:
    first, lettered = words[0], [word for word in words if any(map(str.isalpha, word.text))] or words
    size = median([word.size for word in lettered if not word.monospaced] or [first.size])
    spaced = (w.text.translate(RAISED) if w.text.isdigit() and w.size < 0.8 * size else f" {w.text}" for w in words)
    return replace(
        first,
        text="".join(spaced).strip(),
        right=words[-1].right,
        y=median(word.y for word in lettered),
        size=size,
        bold=all(word.bold for word in lettered),
        monospaced=all(word.monospaced for word in words),
        first_word=first.right - first.left,
    )


def _page_lines(page: pypdfium2.PdfPage, number: int) -> Iterator[Line]:
    words: list[Line] = []
    for word in _words(page, number):
        if words:
            last, size = words[-1], max(word.size, words[-1].size)
            is_marker = len(words) == 1 and (BULLET.fullmatch(last.text) or NUMBER.fullmatch(last.text))
            widest = (4 if is_marker else CELL_GAP) * size
            if abs(word.y - last.y) > 0.6 * size or not -size < word.left - last.right < widest:
                yield _line(words)
                words = []
        words.append(word)
    yield from [_line(words)] if words else []


def _with_drawn_bullets(page: pypdfium2.PdfPage, lines: list[Line]) -> list[Line]:
    """Browsers draw a bullet as a small shape."""
    top = page.get_bbox()[3]
    dots = {}
    for shape in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, low, right, high = shape.get_bounds()
        if 1.5 < right - left < 8 and abs((right - left) - (high - low)) < 0.5:
            dots[round(top - low)] = left
    for line in lines if dots else ():
        for left in (dots[y] for y in range(round(line.y) - 4, round(line.y) + 2) if y in dots):
            if 0 < line.left - left < 2.5 * line.size:
                line.text, line.left = f"• {line.text}", left
                break
    return lines


def _without_footnotes(lines: list[Line]) -> list[Line]:
    """They start at a line that opens with a mark from higher on the page."""
    marks, usual = dict[str, float](), median([line.size for line in lines] or [0])
    for line in lines:
        opening = re.match(r"\d{1,3}|[⁰¹²³⁴⁵⁶⁷⁸⁹]+", line.text)
        is_set_apart = opening and (not opening[0].isascii() or line.text.isdigit() or line.size < 0.9 * usual)
        if opening and is_set_apart and marks.get(opening[0].translate(RAISED), math.inf) < line.y:
            return [other for other in lines if other.y < line.y - 0.5 * line.size]
        marks |= dict.fromkeys(_FOOTNOTE.findall(line.text[1:]), line.y)
    return lines


def _without_running_text(lines: list[Line], pages: int) -> list[Line]:
    """Drop page numbers, and what stands at one height in the margin of many pages."""

    def mark(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "#", line.text), round(line.y / 4)

    seen = Counter(found for found, _ in {(mark(line), line.page) for line in lines if line.in_margin})
    often = 2 if pages < 6 else 3

    def is_running(line: Line) -> bool:
        return line.in_margin and (seen[mark(line)] >= often or bool(_PAGE_NUMBER.fullmatch(mark(line)[0])))

    def opens_text(line: Line, below: Line) -> bool:
        """The names of a table's columns are repeated too, and may reach down out of the margin."""
        is_next = below.page == line.page and 0 < below.y - line.y < 1.3 * line.size and abs(below.left - line.left) < 2
        return is_next and not is_running(below)

    return [
        line
        for line, below in zip(lines, lines[1:] + lines[-1:], strict=True)
        if line.text and not CONTENTS_LINE.search(line.text) and (not is_running(line) or opens_text(line, below))
    ]


def read_lines(content: bytes) -> list[Line]:
    lines, characters = list[Line](), 0
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            if (pages := len(document)) > MAX_PAGES:
                raise UserError(f"more than {MAX_PAGES:,} pages; split it into several files")
            for number in range(pages):
                with closing(document[number]) as page:
                    found = _with_drawn_bullets(page, _without_footnotes(list(_page_lines(page, number + 1))))
                if found:  # LaTeX sets its page numbers well inside the margin
                    lowest = max(found, key=lambda line: line.y)
                    lowest.in_margin |= lowest.text.isdigit()
                lines += found
                if (characters := characters + sum(len(line.text) for line in found)) > MAX_CHARACTERS:
                    raise UserError(f"more than {MAX_CHARACTERS >> 20} MB of text; split it into several files")
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        raise UserError("locked with a password" if locked else "damaged, or not a PDF") from None
    if not lines:
        raise UserError("no text in it, as in a scan; run OCR on it")
    return _without_running_text(lines, pages)
