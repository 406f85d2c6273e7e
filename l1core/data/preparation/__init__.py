"""From a table as people have it to the points that a graph is built on."""

from l1core.data.preparation.columns import TREATMENTS, Column
from l1core.data.preparation.fitted import Preparation
from l1core.data.preparation.fitting import METRICS, SCALINGS, fit_preparation

__all__ = ["METRICS", "SCALINGS", "TREATMENTS", "Column", "Preparation", "fit_preparation"]
