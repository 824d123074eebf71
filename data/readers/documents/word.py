"""Word files, by way of mammoth's HTML. Headers, footers, comments and tracked deletions never reach it."""

import io
import re
import zipfile

import mammoth

from data.errors import UserError
from data.readers.documents.blocks import Document, titled
from data.readers.documents.webpages import html_blocks

MAX_XML_BYTES = 32 * 2**20  # unpacked; pictures are never read

_OLE = b"\xd0\xcf\x11\xe0"  # the container of locked files, and of the .doc format
_HIDDEN_RUN = re.compile(
    rb"(<w:r(?: [^<>]*)?>\s*<w:rPr>(?:(?!</w:rPr>).){0,2000}?"
    rb"<w:vanish(?: w:val=\"(?:true|1|on)\")? ?/>.*?</w:rPr>).*?</w:r>",
    re.S,
)
_STYLES = """
p[style-name='Title'] => h1.title:fresh
p[style-name='Source Code'] => pre
p[style-name='HTML Preformatted'] => pre
p[style-name='Code'] => pre
p[style-name^='TOC'] => !
p[style-name^='toc'] => !
p[style-name='Caption'] => !
p[style-name='Image Caption'] => !
p[style-name='Table Caption'] => !
p[style-name='Definition Term'] => dt:fresh
p[style-name='Definition'] => dd:fresh
"""


def _text_parts(content: bytes) -> io.BytesIO:
    """A copy with only the XML, and without the words that are marked as hidden."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(copy, "w") as kept:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_XML_BYTES:
            raise UserError(f"its text unpacks to more than {MAX_XML_BYTES >> 20} MB; split it into several files")
        if any(part.flag_bits & 1 for part in parts):
            raise UserError("locked with a password")
        for part in parts:
            with archive.open(part) as stream:
                xml = stream.read(part.file_size)
            kept.writestr(part.filename, _HIDDEN_RUN.sub(rb"\1</w:r>", xml) if b"<w:vanish" in xml else xml)
    return copy


def read_word(content: bytes) -> Document:
    if content.startswith(_OLE):
        raise UserError("locked with a password, or in the old .doc format; save it as an unlocked .docx")
    parts = _text_parts(content)
    try:
        page = mammoth.convert_to_html(parts, style_map=_STYLES, convert_image=lambda _: []).value
    except Exception as error:  # mammoth has no error type of its own
        raise UserError(f"not a Word file that can be read ({str(error)[:80]})") from None
    title = re.search(r'<h1 class="title">.*?</h1>', page)
    named = html_blocks(title[0]) if title else []
    return titled(html_blocks(page), named[0].text if named else "")
