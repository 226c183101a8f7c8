"""A report as parts in order, which the writers of Word, HTML and PDF set alike."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ...sheets import Sheet

TEXT_WIDTH, TALLEST_FIGURE = 16.0, 20.0  # Centimetres, which fit A4 and Letter paper.
FONT = "Times New Roman"


@dataclass(frozen=True)
class Heading:
    """The start of a section."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """Running text, which may open with some words in bold."""

    text: str
    lead: str = ""
    is_aside: bool = False  # Set in italics.


@dataclass(frozen=True)
class Illustration:
    """A figure that has been drawn."""

    title: str
    caption: str
    png: bytes
    size: tuple[float, float]  # In centimetres.


Part = Heading | Paragraph | Sheet | Illustration


@dataclass(frozen=True)
class Document:
    """All that a report prints."""

    title: str
    parts: tuple[Part, ...]

    def labelled(self) -> Iterator[tuple[str, Part]]:
        """Each part with its number, such as "Table 2", if it has one."""
        seen: Counter[str] = Counter()
        for part in self.parts:
            noun = {Sheet: "Table", Illustration: "Figure"}.get(type(part), "")
            seen[noun] += 1
            yield noun and f"{noun} {seen[noun]}", part
