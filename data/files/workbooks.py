"""Excel workbooks (`.xlsx`), and the zip archives that they are a kind of."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager

from data.errors import UserError

MAX_UNPACKED_BYTES = 200 * 2**20
MAX_ROWS, MAX_COLUMNS = 2**20, 100  # Excel's own limit on rows; cells further right are not read


@contextmanager
def opened_zip(content: bytes, name: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UserError(f"{name}: unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Split it.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{name}: cannot be unpacked ({error}). Export it again.") from None


def is_workbook(content: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def read_sheets(content: bytes, name: str) -> dict[str, list[tuple[int, list[str]]]]:
    """By each sheet's title, the number and cells of every row that is not empty. A formula gives its last value."""
    import openpyxl

    with opened_zip(content, name), warnings.catch_warnings(action="ignore"):  # of styles that it does not read
        try:
            with closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as workbook:
                sheets = {}
                for sheet in workbook.worksheets:
                    sheet.reset_dimensions()  # some programs state them wrongly
                    rows = zip(range(1, MAX_ROWS + 1), sheet.iter_rows(values_only=True), strict=False)
                    sheets[sheet.title] = [
                        (number, ["" if cell is None else str(cell) for cell in cells[:MAX_COLUMNS]])
                        for number, cells in rows
                        if any(cell is not None for cell in cells[:MAX_COLUMNS])
                    ]
                return sheets
        except (KeyError, IndexError, TypeError, ValueError, SyntaxError, OSError) as error:
            raise UserError(f'{name}: this workbook cannot be read ({error}). Save the sheet as "CSV UTF-8".') from None
