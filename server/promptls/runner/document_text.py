"""The text of an input file, which may be a PDF."""

import io
from collections.abc import Callable
from pathlib import Path

from promptls.text.files import UnreadableFile, decode
from promptls.text.limits import MAX_FILE_BYTES
from promptls.text.wording import counted

_OFFICE_ENDINGS = (".docx", ".xlsx")
_OCR = "promptls does not recognise text in pictures: pass it through an OCR program first"

Warn = Callable[[str], None]


def read_bytes(path: Path) -> bytes:
    """Raises UnreadableFile."""
    try:
        if path.exists() and not path.is_file():  # Reading a pipe or a device may never end.
            raise UnreadableFile("It is not a regular file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UnreadableFile(f"It is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise UnreadableFile(getattr(error, "strerror", None) or str(error)) from None


def document_text(path: Path, content: bytes, warn: Warn) -> str:
    """Raises UnreadableFile."""
    ending = path.suffix.lower()
    if ending in _OFFICE_ENDINGS:
        raise UnreadableFile("promptls does not extract text from Word or Excel files")
    if ending == ".pdf":
        return _pdf_text(content, lambda message: warn(f"{path.name}: {message}"))
    return decode(path, content).text


def _pdf_text(content: bytes, warn: Warn) -> str:
    import logging

    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It logs each flaw that it gets past.
    texts, scanned, length = [], 0, 0
    try:
        for page in PdfReader(io.BytesIO(content)).pages:
            texts.append(page.extract_text().strip())
            scanned += not texts[-1] and len(page.images) > 0
            if (length := length + len(texts[-1])) > MAX_FILE_BYTES:
                break
    except (FileNotDecryptedError, DependencyError):
        raise UnreadableFile("The PDF is encrypted. Save a copy with no password") from None
    except Exception as error:  # On a damaged file, pypdf also raises KeyError and the like.
        raise UnreadableFile(f"The PDF is damaged: {error}") from None
    if length > MAX_FILE_BYTES:
        raise UnreadableFile(f"Its text is past the limit of {MAX_FILE_BYTES:,} characters")
    if not length:
        raise UnreadableFile(f"The PDF has no text, so it is probably a scan. {_OCR}")
    if scanned:
        warn(f"left out {counted(scanned, 'page')} with pictures and no text. {_OCR}")
    # A font's faulty table can give half of a surrogate pair, which no request can carry.
    return "\n\n".join(filter(None, texts)).encode(errors="replace").decode()
