"""polyfit beside its peers, timed in one run. Start with `make bench`."""
