"""Numbers as they are typed into a field."""

import re

from ..messages import InputError, quoted
from .table import LARGEST_NUMBER


def parse_number(text: str, whole: bool = False) -> float:
    """Takes 0.25, 0,25, 1/4, 25% and 2.5e-1; a whole number may have its thousands grouped."""
    bare = re.sub(r"[\s_]", "", text).replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+", bare):
        fraction, grouped = bare.replace(",", "."), bare.replace(",", "")
        if not whole and bare.count(",") == 1:
            raise InputError(f"Is that {fraction} or {grouped}? Type one of those.")
        bare = grouped
    top, slash, bottom = bare.replace(",", ".").removesuffix("%").partition("/")
    try:
        value = float(top) / (float(bottom) if slash else 1) / (100 if bare.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{quoted(text)} is not a number. Try 0.25, 1/4 or 2e-4.") from None
    if not abs(value) <= LARGEST_NUMBER:
        raise InputError(f"A number must be finite, and at most {LARGEST_NUMBER:g} in size.")
    if whole and not value.is_integer():
        raise InputError("This must be a whole number.")
    return value
