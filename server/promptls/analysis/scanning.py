"""Reading a code file for the word index. A command may share this among several processes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from promptls.analysis import parallel
from promptls.languages.expression import Language
from promptls.languages.words import words_in
from promptls.readers.code import candidates
from promptls.text.files import UnreadableFile, as_source, read_with_stamp, size_limit, stamp_of

_SECONDS_PER_FILE = 0.00008
# A file is taken for a bundle if it is this large and its lines are this long on average.
_BUNDLE_BYTES = 200_000
_BUNDLE_LINE_BYTES = 500


class Scan(NamedTuple):
    # The buffer that was read, or a stamp of the file on the disk.
    version: object
    # The file's text. A worker process sends only its distinct words, which index the same.
    text: bytes
    # True for a file that seems to call a library, but is not UTF-8 or is too large.
    is_unreadable: bool = False


def scan_on_all_cores(language: Language, files: Sequence[tuple[Path, bool]]) -> list[Scan]:
    """Each file comes with whether the user named it. Empty if one core will do."""
    seconds = len(files) * _SECONDS_PER_FILE
    if parallel.process_count(seconds) == 1:
        return []
    chunks = parallel.map_chunks(partial(_scan_chunk, language), files, seconds)
    return [scan for chunk in chunks for scan in chunk]


def _scan_chunk(language: Language, files: Sequence[tuple[Path, bool]]) -> list[Scan]:
    """Repeats of a word are left out, so that little is left for the main process to do."""
    scans = (scan_file(language, path, is_named) for path, is_named in files)
    return [Scan(version, b" ".join(words_in(text)), flag) for version, text, flag in scans]


def scan_file(language: Language, path: Path, is_named: bool) -> Scan:
    try:
        version, data = read_with_stamp(path)
    except (OSError, ValueError):
        return Scan(stamp_of(path), b"")
    is_unreadable = False
    try:
        data = as_source(path, data).data
    except UnreadableFile:
        # Dropping zero bytes makes UTF-16 searchable, so that such a file gets an error.
        calls_library = candidates.imports_library(data.replace(b"\0", b""), language)
        data, is_unreadable = b"", calls_library and (is_named or len(data) <= size_limit(path))
    return Scan(version, b"" if is_bundle(data) and not is_named else data, is_unreadable)


def is_bundle(data: bytes) -> bool:
    return len(data) > _BUNDLE_BYTES and len(data) > _BUNDLE_LINE_BYTES * data.count(b"\n")
