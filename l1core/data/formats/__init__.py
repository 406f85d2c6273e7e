"""One reader a format. Each takes the bytes of a file and `Settings`, and returns a `Table`."""
