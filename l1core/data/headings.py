"""What a column's heading says about its role."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LABEL_WORDS = _words("label labels class classes target targets gnd truth species cluster")
_OUTCOME_WORDS = _words(
    "outcome diagnosis response disease survived died death churn churned attrition fraud spam sentiment"
)
_GROUP_WORDS = _words("group category type kind variety cultivar genre topic community digit")
_GRADE_WORDS = _words("quality rating grade stage level status result segment")
_QUANTITY_WORDS = _words("n num number count age year month week day hour time period size")
_DATE_WORDS = _words("date datetime timestamp")
_REMARK_WORDS = _words("note notes remark remarks comment comments")

_ID_WORDS = _words("id ids uuid guid")
_ROW_WORDS = _words("index idx row rownames name sample subject patient specimen participant node")
_COUNTED_WORDS = _ROW_WORDS | _words("case record serial customer account ticket s sl sr")
_NUMBER_WORDS = _words("no nr num number code key")
# Ordinary words end in "id" too.
_RUN_TOGETHER_ID = re.compile(
    r"(?!.*(ac|lip|[lr]o|flu|liqu|sol|hum|val|pa|\bb|gr|br|rap|cov|\bm|\ba)id$).+id"
)

_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NO_HEADING = re.compile(r"column \d+|Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+")
_BY_POSITION = re.compile(r"V?\d+")
_SERIES = re.compile(r"(.+)[_=].+|(\D+)\d+")


def words_of(heading: str) -> list[str]:
    """Split a heading at blanks, signs, digits and capitals.

    >>> words_of("PatientID_2"), words_of("true label")
    (['patient', 'id'], ['true', 'label'])
    """
    return [part.lower() for part in _PARTS.findall(heading)]


def names_a_role(heading: str) -> bool:
    """Whether a heading is just a usual word for a label or an ID."""
    return heading.lower() in LABEL_WORDS | _ID_WORDS | _ROW_WORDS


def names_an_id(heading: str) -> bool:
    """Whether a heading is like "customer_id", "customerid" or "Specimen No."."""
    words = words_of(heading)
    if not words:
        return heading == "#"
    numbers_a_thing = words[-1] in _NUMBER_WORDS and words[0] in _COUNTED_WORDS
    return numbers_a_thing or not _ID_WORDS.isdisjoint(words) or bool(_RUN_TOGETHER_ID.fullmatch(words[-1]))


def names_the_row(heading: str) -> bool:
    """Whether a heading is like "index" or "sample", which over whole numbers means an ID."""
    return heading.lower() in _ROW_WORDS


def names_a_code(heading: str) -> bool:
    """Whether a heading is like "No." or "product code", which over distinct values means an ID."""
    return not _NUMBER_WORDS.isdisjoint(words_of(heading)[-1:])


def names_a_name(heading: str) -> bool:
    """Whether the text under a heading tells who or where, so that it is no prose however long."""
    return heading.lower().endswith(("name", "names", "address"))


def names_an_outcome(heading: str) -> bool:
    """Whether a heading is like "diagnosis" or "is_fraud"."""
    return not _OUTCOME_WORDS.isdisjoint(words_of(heading)[-1:])


def names_a_group(heading: str) -> bool:
    """Whether a heading is just a word like "group" or "variety"."""
    return heading.lower() in _GROUP_WORDS


def hints_at_classes(heading: str) -> bool:
    """Whether a heading is like "cell_type" or "quality", as that of a feature may also be."""
    return not (_GROUP_WORDS | _GRADE_WORDS | _OUTCOME_WORDS).isdisjoint(words_of(heading))


def names_a_quantity(heading: str) -> bool:
    """Whether a heading is like "n_rooms" or "month", whose few whole numbers are no classes."""
    return not _QUANTITY_WORDS.isdisjoint(word.removesuffix("s") for word in words_of(heading))


def names_a_date(heading: str) -> bool:
    """Whether a heading is like "order date", over days or seconds that a spreadsheet or a clock counts."""
    return not _DATE_WORDS.isdisjoint(words_of(heading)[-1:])


def names_remarks(heading: str) -> bool:
    """Whether a heading is just a word like "notes"."""
    return heading.lower() in _REMARK_WORDS


def is_blank(heading: str) -> bool:
    """Whether a heading only stands in for a blank, here or in pandas or R."""
    return bool(_NO_HEADING.fullmatch(heading))


def is_anonymous(heading: str) -> bool:
    """Whether a heading is blank or a position, such as pandas' "3" or R's "V3"."""
    return is_blank(heading) or bool(_BY_POSITION.fullmatch(heading))


def in_series(first: str, second: str) -> bool:
    """Whether two headings are like "q1" and "q2", "x" and "y", or "shop_north" and "shop_south"."""
    if {first.lower(), second.lower()} <= {"x", "y", "z"}:
        return True
    one, other = _SERIES.fullmatch(first), _SERIES.fullmatch(second)
    return bool(one and other and one.groups() == other.groups())
