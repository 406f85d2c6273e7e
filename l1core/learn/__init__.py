"""The learners, which each take a `Graph`."""
