"""The kinds of graph, one a file. To add one, subclass `Kind` and list it here."""

from l1core.graphs.kinds import dot, epsilon, full, knn, l1
from l1core.graphs.kinds.kind import Kind

KINDS: dict[str, Kind] = {
    "l1": l1.L1(),
    "knn": knn.KNN(),
    "mutual_knn": knn.MutualKNN(),
    "epsilon": epsilon.Epsilon(),
    "full": full.Full(),
    "dot": dot.DotProduct(),
}
