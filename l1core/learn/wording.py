"""Numbers as they appear in the learners' notes."""


def counted(number: int, noun: str) -> str:
    """Return the number with its noun in the singular or plural.

    >>> counted(1, "point"), counted(1200, "point")
    ('1 point', '1,200 points')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
