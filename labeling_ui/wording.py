"""The project's messages name commands and options. On a page they name the page's own controls instead."""

import re

CONTROLS = {
    "--text-column": "“Column of queries”",
    "--label-column": "“Column of categories”",
    "--count-column": "“Column of counts”",
    "--date-column": "“Column of dates”",
    "--segment-column": "“Column of segments”",
    "--date-order": "“Order of dates”",
    "--date": "“Date of the file”",
    "--header-row": "“Header”",
    "--sheet": "“Sheet”",
    "--encoding": "“Encoding”",
}
# Where one phrase holds another, the longer is found first.
PHRASES = CONTROLS | {
    " with: protolabel import PROJECT --gold FILE": " on the Data page.",
    " with: protolabel import PROJECT --queries FILE": " on the Data page.",
    "with `protolabel import --gold`": "on the Data page",
    "with `protolabel import`": "on the Data page",
    "with `protolabel label`": "on the Label page",
    "`protolabel discover` proposes": "The Discover page proposes",
    "with `protolabel discover PROJECT`": "on the Discover page",
    "with `protolabel categories add PROJECT NAME`": "on the Categories page",
    "`protolabel status` lists": "The Data page lists",
    "on the screen's random sample. Go on labelling there": "on the random sample. Go on labelling",
    "answer and import the queries from `protolabel select PROJECT --count N --strategy sample`": (
        "go to Progress to enlarge the sample, and to Data to raise the share of random cards"
    ),
    "Give --endpoint URL --model NAME, or set": "Before you start the screen, set",
    "Give --model NAME, or set": "Before you start the screen, set",
    "(--gold)": "on the Data page",
    "--queries": "“It holds: Queries”",
    "--labels": "“It holds: Labels”",
    "give their name as --labeler": "import it again under their name",
    " (--encoder FOLDER)": "",
    "(--encoder none)": "(choose “No encoder”)",
}
# Quoted text is a person's own, and stays as it is.
PATTERN = re.compile("|".join(['"[^"]*"', "“[^”]*”", *map(re.escape, sorted(PHRASES, key=len, reverse=True))]))


def bare_reason(refusal: str) -> str:
    """For after a page's own "Not saved"."""
    return re.sub(r"^Nothing was \w+: (.)", lambda found: found[1].upper(), refusal)


def in_page_words(message: str) -> str:
    return PATTERN.sub(lambda found: PHRASES.get(found[0], found[0]), message)
