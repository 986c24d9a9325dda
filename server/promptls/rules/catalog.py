"""The rules' pages. A rule exists if it has one, whichever package raises it."""

from pathlib import Path

_PAGES = Path(__file__).parent / "docs"


def names() -> list[str]:
    return sorted(page.stem for page in _PAGES.glob("*.md"))


def page(name: str) -> Path:
    return _PAGES / f"{name}.md"


def summary(name: str) -> str:
    """The sentence under the page's title."""
    return " ".join(page(name).read_text(encoding="utf-8").split("\n\n")[1].split())
