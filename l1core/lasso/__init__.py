"""One lasso problem a node, and four exact solvers for it."""
