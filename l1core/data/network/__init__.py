"""A user's own graph, as a `Table` of nodes with an affinity."""
