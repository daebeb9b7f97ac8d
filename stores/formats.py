"""The formats of the store of people's work, and the migration between them.

Format 2 puts a checksum of its key before each value. Records are maps by field name, so a new field with a default,
or a new key whose absence has a meaning, needs no migration.
"""

import re
import zlib
from collections import defaultdict
from pathlib import Path

from stores.codec import CHECKSUM_SIZE, BadValueError, seal, unseal
from stores.errors import StoreError
from stores.transaction import Transaction

FORMAT = 2
FORMAT_KEY = "format"  # its value keeps the layout of format 1, so that every version can tell a newer store
FORMAT_1_KEY = re.compile(
    rb"(imports|import-rows|log|queries)/(\d{12})|format|categories|queue|solution|log-length"
    rb"|version/(?:categories|imports|log|solution|queries|corrections)"
)


class KeyedTransaction(Transaction):
    """Values in format 2."""

    def header(self, key: bytes) -> bytes:
        return b"" if key == FORMAT_KEY.encode() else zlib.crc32(key).to_bytes(CHECKSUM_SIZE)


def in_its_format(values: Transaction, project: Path) -> Transaction:
    """Reads either format, and changes nothing."""
    stored = values.require(FORMAT_KEY, int)
    if stored > FORMAT:
        raise StoreError(f"{project} was written by a newer protolabel (store format {stored}). Upgrade to open it.")
    return values if stored == 1 else KeyedTransaction(values.raw)


def migrated(values: Transaction) -> Transaction:
    """Brings a store to format 2, within the transaction of the first change to it."""
    if isinstance(values, KeyedTransaction):
        return values
    check_keys(values)
    keyed = KeyedTransaction(values.raw)
    for key in values.all_keys():
        values.raw.put(key, seal(keyed.header(key) + unseal(values.raw.get(key))))
    keyed.put(FORMAT_KEY, FORMAT)
    return keyed


def check_keys(values: Transaction) -> None:
    """A damaged key hides its value, which would pass for one that was never stored."""
    if not isinstance(values, KeyedTransaction):
        _check_format_1_keys(values.all_keys())
        return
    for key, data in values.raw.cursor():
        header = values.header(bytes(key))
        if data[CHECKSUM_SIZE : CHECKSUM_SIZE + len(header)] != header:
            raise BadValueError(key)


def _check_format_1_keys(keys: list[bytes]) -> None:
    """They have no checksums, but each must be a known one, and numbered ones have no gaps."""
    series = defaultdict(list)
    for key in keys:
        if not (match := FORMAT_1_KEY.fullmatch(key)):
            raise BadValueError(key)
        if match[1]:
            series[match[1]].append(int(match[2]))
    if any(numbers != list(range(len(numbers))) for numbers in series.values()):
        raise BadValueError
