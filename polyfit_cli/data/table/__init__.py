"""The reader: chosen columns from a file as it was saved. Start at read.py."""
