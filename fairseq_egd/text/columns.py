"""What a table's column turns out to mean, once all its values have been seen."""

from dataclasses import dataclass, field
from enum import Enum, auto

# One date or number among names, such as the title `11/22/63`, is a name too.
TYPED_SHARE = 0.5  # of a column's distinct values


class Doubt(Enum):
    """Why a value stays as written."""

    ORDER = auto()
    CENTURY = auto()
    ORDER_AND_CENTURY = auto()
    NO_SUCH_DAY = auto()
    TIME_OF_DAY = auto()
    SERIAL_DAY = auto()
    DECIMAL_MARK = auto()


@dataclass
class Column:
    plain: dict[str, str] = field(default_factory=dict)  # from a written value to its usual form
    doubts: dict[str, Doubt] = field(default_factory=dict)
