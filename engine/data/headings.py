"""The names and units that a user gives to columns. The file's own names stay the keys."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    """How one column is called on screen and in figures."""

    column: str  # As in the file.
    name: str
    unit: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def under(self, function: str) -> str:
        return f"{function}({self.name}{f' in {self.unit}' if self.unit else ''})"
