"""A study or a model in; summaries, figures and the results folder out. Nothing here fits."""
