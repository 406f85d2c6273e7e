"""The default solver: screen all candidates cheaply, then solve a small working set exactly."""
