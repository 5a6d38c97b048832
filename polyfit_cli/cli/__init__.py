"""The click commands. They are thin, and import the rest only once they are run."""
