"""Numbers and names as they appear in messages."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """Return the number with its noun in the singular or plural.

    >>> counted(1, "point"), counted(1200, "point")
    ('1 point', '1,200 points')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int = 6) -> str:
    """Quote the first few names for a message.

    >>> listing("abc", most=2)
    "'a', 'b' and 1 more"
    """
    shown = ", ".join(repr(name if len(name) <= 60 else name[:57] + "...") for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
