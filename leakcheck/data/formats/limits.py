"""How large an input may be. Each limit is far above what real data needs, and is checked before the work is done."""

from leakcheck.errors import InputError

MEGABYTE = 2**20
MOST_ROWS = 2**31 - 1
MOST_COLUMNS = 100_000
LONGEST_ROW = 64 * MEGABYTE  # and so the longest cell
DEEPEST_NESTING = 64
MOST_EXPANSION, FREE_EXPANSION = 500, 128 * MEGABYTE  # a small archive may expand by any factor
MOST_SHEET_CELLS = 50_000_000
LARGEST_DOCUMENT = 256 * MEGABYTE  # of JSON that is one object, and so cannot be read in parts


def require_few_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"the data has more than {MOST_ROWS:,} rows, which is the limit")


def require_few_columns(name: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{name} has more than {MOST_COLUMNS:,} columns, which is the limit. Leave some out.")


def require_short_row(place: str, size: int) -> None:
    if size > LONGEST_ROW:
        raise InputError(
            f"{place} has a row of more than {LONGEST_ROW // MEGABYTE} MB, which is the limit. "
            "Look for a quote that is never closed, or shorten the row."
        )


def require_shallow(name: str, depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise InputError(f"{name} nests values more than {DEEPEST_NESTING} deep, which is the limit. Flatten them.")


def require_modest_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_EXPANSION, MOST_EXPANSION * packed):
        raise InputError(
            f"{name} unpacks to more than {MOST_EXPANSION} times its size, which is the limit. "
            "If that is right, unpack it first."
        )
