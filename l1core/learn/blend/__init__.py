"""The classifier behind `GraphClassifier`: Laplacian RLS on the graph and the points together.

`node_features` does the slow work, which needs no labels. `classify` is then quick enough to follow each new label.
"""

from l1core.learn.blend.classification import Classification
from l1core.learn.blend.features import NodeFeatures, node_features
from l1core.learn.blend.fitting import blend, classify

__all__ = ["Classification", "NodeFeatures", "blend", "classify", "node_features"]
