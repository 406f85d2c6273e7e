"""The learners and the L1 graph as scikit-learn estimators."""
