"""A cluster's figures in words, the same in the terminal, the report and the screen."""

from pipeline.clusters.table import ClusterRow
from pipeline.clusters.terms import Shares


def terms_text(terms: Shares) -> str:
    return ", ".join(f"{term} {share:.1%}" for term, share in terms)


def wording(row: ClusterRow) -> dict[str, str]:
    """What the cluster says, by caption. Empty entries are left out."""
    lines = {
        "Descriptive": terms_text(row.descriptive),
        "Discriminating": terms_text(row.discriminating),
        "Prototype": row.prototype or "",
        "Members": " | ".join(row.members),
    }
    return {caption: line for caption, line in lines.items() if line}


def details(row: ClusterRow) -> dict[str, str]:
    """The figures and the wording, by caption."""
    labels = "none"
    if row.labelled:
        labels = f"{row.labelled:,} ({row.labelled_share:.1%}); distinct labels {row.distinct_labels:,}"
        labels += f", purity {row.purity:.2f}, entropy {row.entropy:.2f}"
    return {
        "Tightness": f"{row.tightness}: ISim {row.isim:.3f}, against {row.random_isim:.3f} for a random group",
        "Similarity": f"ISdev {row.isdev:.3f}, ESim {row.esim:.3f}, ESdev {row.esdev:.3f}; {row.sampled:,} sampled",
        "Labelled": labels,
    } | wording(row)
