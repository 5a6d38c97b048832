"""The sections of a file's report that are written for whoever will use the curve."""
