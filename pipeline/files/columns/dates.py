"""Which columns say when and where a query occurred, and dates as exports spell them."""

import calendar
import re
from datetime import date, timedelta
from functools import lru_cache

from pipeline.errors import UserError
from pipeline.files.columns.counts import is_missing
from pipeline.files.columns.roles import describe, is_declined, named_column
from pipeline.files.names import column_key, is_count_name, keys, mentions
from pipeline.files.notes import error_at, quoted
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.table import Block, Table, is_number

Readings = dict[str, date]  # the days that a text can mean, by the order of its parts; "" where there is no doubt

ORDERS = ("dmy", "mdy")
_DATE_NAMES = keys(
    "date, day, week, month, year month, period, time, timestamp, datum, tag, monat, fecha, data, дата, 日付"
)
_CRAWL_NAMES = keys("update, updated, modified, seen, crawl, crawled, checked")
_SEGMENT_NAMES = keys(
    "segment, country, country territory, country code, region, market, site, domain, store, locale, language, device, "
    "device category, device type, platform, location, database, land, gerät, pays, appareil, país, paese, dispositivo"
)
_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro jänner",
    "february februar février febrero febbraio fevereiro",
    "march märz mrz mars marzo março",
    "april avril abril aprile",
    "may mai mayo maggio maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_TIME = re.compile(
    r"(?:[T_]|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s?(?:[AaPp][Mm])?\s?(?:[A-Z]{1,4})?(?:[+-][\d:]+)?"
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?)(\d\d?)(?:[-/.月] ?(\d\d?)[.日]?|月)?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(?:(\d\d?)\2 ?(\d{4}|\d\d)|(\d{4}))")
_FILLERS = re.compile(r"\b(de|of|mon|tue|wed|thu|fri|sat|sun|[a-z]+day)\b|(?<=\d)(st|nd|rd|th|er)\b")
_EXCEL_START, _UNIX_START = date(1899, 12, 30), date(1970, 1, 1)


def readings(text: str, surely_date: bool) -> Readings:
    """Empty for what is no date. A month gives its first day. Bare numbers count only with `surely_date`."""
    return _readings(_TIME.sub("", text[:60]).strip(), surely_date)


@lru_cache(maxsize=10_000)
def _readings(text: str, surely_date: bool) -> Readings:
    if match := _YEAR_FIRST.fullmatch(text):
        is_price = match[3] is None and "." in text and not surely_date
        return {} if is_price else _day("", *(int(part) for part in match.groups() if part))
    if match := _YEAR_LAST.fullmatch(text):
        if match[5]:
            return _day("", int(match[5]), int(match[1])) if surely_date or match[2] != "." else {}
        if len(match[4]) == 2 and match[2] == "." and len(text) < 8 and not surely_date:
            return {}  # a version
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if first == second or match[2] == "." and second <= 12:  # nobody who writes dots puts the month first
            return _day("", year, second, first)
        return _day("dmy", year, second, first) | _day("mdy", year, first, second)
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return _from_number(text.partition(".")[0]) if surely_date else {}
    return _with_month_name(text.lower(), surely_date)


def _day(order: str, year: int, month: int, day: int = 1) -> Readings:
    year += 0 if year > 99 else 2000 if year < 70 else 1900
    is_real = 1970 <= year <= 2100 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    return {order: date(year, month, day)} if is_real else {}


def _from_number(digits: str) -> Readings:
    """Excel's day numbers, 202401, and Unix time in seconds or their thousandths or millionths."""
    if len(digits) == 5:
        return {"": _EXCEL_START + timedelta(int(digits))} if 30_000 < int(digits) < 70_000 else {}
    if len(digits) in (6, 8):
        return _day("", int(digits[:4]), int(digits[4:6]), int(digits[6:] or 1))
    return {"": _UNIX_START + timedelta(seconds=int(digits[:10]))} if len(digits) in (10, 13, 16) else {}


def _with_month_name(text: str, surely_date: bool) -> Readings:
    text = _FILLERS.sub(" ", text)
    words, numbers = re.findall(r"[^\W\d_]+", text), re.findall(r"\d+", text)
    if len(words) != 1 or len(words[0]) < 3 or not 0 < len(numbers) < 3:
        return {}
    months = [number for number, names in enumerate(_MONTH_NAMES, 1) if f" {words[0]}" in f" {names}"]
    *day, year = numbers if len(numbers[0]) < 4 else numbers[::-1]
    if len(months) != 1 or len(year) != 4 and not (day or surely_date and "-" in text):  # Excel shows `Jan-24`
        return {}
    return _day("", int(year), months[0], *map(int, day))


def given_day(options: ReadOptions) -> date | None:
    """The date of a whole file."""
    if options.date is None:
        return None
    found = readings(str(options.date), surely_date=True)
    days = {day for order, day in found.items() if order in ("", options.date_order)} or set(found.values())
    if len(days) != 1:
        raise UserError(f"{quoted(str(options.date))} is no clear date. Give --date one like 2024-01-31 or 2024-01.")
    return days.pop()


class Days:
    """Reads a column of dates. Whether the day or the month comes first is settled by the whole column."""

    def __init__(self, column: int, order: str | None, reading: Reading) -> None:
        if order not in (None, *ORDERS):
            raise UserError("Give --date-order `dmy` (day first) or `mdy` (month first).")
        self._column, self._order, self._reading = column, order, reading
        self._doubtful: tuple[int, str] | None = None

    @property
    def is_settled(self) -> bool:
        return self._order is not None or self._doubtful is None

    def read(self, block: Block) -> list[Readings]:
        texts, found = block.texts(self._column), dict[str, Readings]()
        for text in dict.fromkeys(texts):
            ways = found[text] = readings(text, surely_date=True)
            if "" in ways or is_missing(text.strip()):
                continue
            if not ways or self._order not in (None, *ways):
                problem = f"{quoted(text)} is not a date" + (" in the order of the others" if ways else "")
                advice = "Correct it, or give --date-column another column or `none`."
                raise error_at(self._reading, block.lines[texts.index(text)], f"{problem}. {advice}")
            if len(ways) == 1:
                self._order = next(iter(ways))
            elif self._doubtful is None:
                self._doubtful = block.lines[texts.index(text)], text
        return [found[text] for text in texts]

    def settled(self, rows: list[Readings]) -> list[date | None]:
        if self._order is None and self._doubtful:
            line, text = self._doubtful
            problem = f"{quoted(text)} could have the day or the month first, and no other row tells."
            raise error_at(self._reading, line, f"{problem} Give --date-order `dmy` or `mdy`, or --date-column `none`.")
        return [ways.get("") or ways.get(self._order or "") for ways in rows]


def date_columns(table: Table, text: int) -> list[int]:
    """Those whose values are dates, the ones headed like dates first."""

    def holds_dates(column: int) -> bool:
        name, examples = table.names[column], [each for each in table.examples(column)[:200] if not is_missing(each)]
        if is_count_name(name) or column_key(name).endswith("id"):
            return False
        is_headed = column_key(name) in _DATE_NAMES - {"time", "data", "tag"} or column_key(name).endswith(" date")
        return sum(bool(readings(each, is_headed)) for each in examples) > 0.6 * len(examples)

    found = [column for column in range(min(len(table.names), 200)) if column != text and holds_dates(column)]
    return sorted(found, key=lambda column: not mentions(table.names[column], _DATE_NAMES))


def date_column(
    table: Table, found: list[int], are_volumes: bool, options: ReadOptions, reading: Reading
) -> int | None:
    if is_declined(table, options.date_column):
        return None
    if options.date_column and options.date:
        raise UserError("Give either --date-column or --date, not both.")
    if options.date_column:
        return named_column(table, options.date_column, "--date-column", reading)
    # When a rank tracker last looked at a page says nothing of when people searched.
    crawled = _CRAWL_NAMES | ({"timestamp"} if are_volumes else set())
    found = [column for column in found if not mentions(table.names[column], crawled)]
    if found and options.date:
        reading.notes.append(f"Gave every row the one date, and left out those in column {describe(table, found[:1])}.")
    elif found:
        reading.notes.append(
            f"Took the dates from column {describe(table, found[:1])}. To change that, use --date-column."
        )
        return found[0]
    return None


def segment_column(table: Table, taken: set[int | None], options: ReadOptions, reading: Reading) -> int | None:
    if is_declined(table, options.segment_column):
        return None
    if options.segment_column:
        return named_column(table, options.segment_column, "--segment-column", reading)
    headed = [at for at, name in enumerate(table.names) if column_key(name) in _SEGMENT_NAMES and at not in taken]
    found = [column for column in headed if not all(map(is_number, table.examples(column)))]
    if not found:
        return None
    found.sort(key=lambda column: len(set(table.examples(column))) == 1)  # one that tells rows apart comes first
    others = f", not {describe(table, found[1:])}" if found[1:] else ""
    advice = "To change that, use --segment-column."
    reading.notes.append(f"Took the segments from column {describe(table, found[:1])}{others}. {advice}")
    return found[0]
