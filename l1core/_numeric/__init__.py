"""Compiled loops, threads and progress. Nothing here knows about graphs."""
