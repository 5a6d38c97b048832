"""Results in; a folder, figures, terminal tables and source code out. Nothing here fits."""
