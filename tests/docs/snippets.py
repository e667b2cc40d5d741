"""The fenced blocks of the README and the manual."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Snippet:
    page: str
    line: int
    kind: str  # what follows the fence, such as "sh" or "sh slow"
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def all_snippets():
    for page in PAGES:
        text = page.read_text()
        for block in re.finditer(r"^```(.*)\n((?:.*\n)*?)```$", text, re.MULTILINE):
            yield Snippet(page.name, text.count("\n", 0, block.start()) + 1, block[1], block[2])


def snippets_in(kind):
    return [snippet for snippet in all_snippets() if snippet.kind == kind]
