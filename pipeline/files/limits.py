"""The stated limits. Each is set above real use, and `docs/formats.md` lists them."""

MAX_TEXT_LENGTH = 10_000  # characters in an imported text
MAX_LINE_LENGTH = 1_000_000  # characters of one line that are read at all
MAX_CELL_LENGTH = 10_000_000  # characters in a quoted cell, which may span lines
MAX_CATEGORIES = 10_000
MAX_CATEGORY_LENGTH = 500
MAX_COUNT = 10**15
MAX_JSON_DEPTH = 100
MAX_JSON_LENGTH = 100_000_000  # characters in a JSON file that must be parsed whole
MAX_COLUMNS = 2_000
MAX_SHEET_CELLS = 20_000_000
MAX_SHEET_ROWS = 1_048_576  # Excel's own limit, header included

# Real logs pack 3 to 20 times. Any file may unpack to the allowance, however well it packs.
UNPACKED_ALLOWANCE = 100_000_000
MAX_PACKING_RATIO = 100


def unpacked_limit(packed_bytes: int) -> int:
    return max(UNPACKED_ALLOWANCE, MAX_PACKING_RATIO * packed_bytes)
