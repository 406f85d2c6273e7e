"""Numbers and names as they appear in messages."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """Return the number with its noun in the singular or plural.

    >>> counted(1, "point"), counted(1200, "point")
    ('1 point', '1,200 points')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rounded(value: float, digits: int = 3) -> str:
    """Return a number to so many digits, or whole if it has more before the point.

    >>> rounded(0.012345), rounded(999.7), rounded(-2812.4), rounded(2019, 4), rounded(3e12)
    ('0.0123', '1,000', '-2,812', '2019', '3e+12')
    """
    return f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e10 else f"{value:.{digits}g}"


def listing(names: Sequence[str], most: int = 6) -> str:
    """Quote the first few names for a message.

    >>> listing("abc", most=2)
    "'a', 'b' and 1 more"
    """
    shown = ", ".join(repr(name if len(name) <= 60 else name[:57] + "...") for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
