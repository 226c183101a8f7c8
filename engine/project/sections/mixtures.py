"""The sections of Results for mixtures."""

from ..explanation import Explanation
from . import clusters, fit_table, left_out, other_columns
from .bootstrap import likelihood_ratio
from .section import Section


def has_clusters(about: Explanation) -> bool:
    return about.page.settings.kind.finds_components and about.page.has_rows


NUMBER = Section(
    "Number of clusters",
    "Lower is better: each criterion rewards fit and charges for parameters.",
    (fit_table.figures, fit_table.chart, likelihood_ratio, fit_table.search_notes),
    has_clusters,
    is_open=True,
)
CLUSTERS = Section(
    "Clusters",
    "Read down a column for a cluster's profile, and across for what sets it apart.",
    (
        clusters.sizes,
        clusters.means_and_spreads,
        clusters.chances,
        clusters.mean_posteriors,
        clusters.against_labels,
        left_out.rows_left_out,
    ),
    has_clusters,
    is_open=True,
)
OTHER_COLUMNS = Section(
    "Other columns",
    "These played no part in the fit. A small p means that the clusters differ in them too.",
    (other_columns.differences,),
    other_columns.unmodelled,
)
