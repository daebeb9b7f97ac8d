"""Proposals as lines of text, and as plain data."""

from collections.abc import Iterator
from typing import Any

from pipeline.clusters.discovery.results import Discovery, Proposal

TYPICAL_SHOWN = 3


def discovery_lines(found: Discovery) -> Iterator[str]:
    for proposal in found.proposals:
        nearest = f"  (nearest category: {proposal.nearest})" if proposal.nearest else ""
        yield from _lines(proposal, nearest)
    for split in found.splits:
        yield f"Split {split.category}, which holds distinct topics:"
        yield from (f"  {line}" for part in split.parts for line in _lines(part))
    yield from (f"Merge {merge.category} into {merge.into}. {merge.reason}" for merge in found.merges)


def discovery_notes(found: Discovery, count: int | None) -> Iterator[str]:
    if not found.proposals:
        yield "No group of queries lacks a category."
        return
    share = sum(each.share for each in found.proposals)
    yield f"Proposed categories: {len(found.proposals):,}, for {share:.0%} of the traffic."
    if len(found.proposals) < (count or 0):
        yield f"The queries are too few or too alike for {count:,}."
    if found.uncovered < share / 2:
        yield 'Categories claim these least, but may cover them. Answers of "none applies" would tell.'


def as_plain_data(found: Discovery) -> dict[str, Any]:
    def plain(proposal: Proposal) -> dict[str, Any]:
        return {name: value for name, value in vars(proposal).items() if name != "members"}

    splits = [{"category": each.category, "parts": list(map(plain, each.parts))} for each in found.splits]
    return vars(found) | {"proposals": list(map(plain, found.proposals)), "splits": splits}


def _lines(proposal: Proposal, remark: str = "") -> Iterator[str]:
    yield f"{proposal.share:>6.1%}  {proposal.name}{remark}"
    yield from (f"{'':10}{text}" for text in proposal.typical[:TYPICAL_SHOWN])
