"""Rows of text, from a delimited file or a worksheet, to a `Table`: finding the table among all else."""
