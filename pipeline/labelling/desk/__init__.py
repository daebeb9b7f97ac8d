"""The logic behind the labelling screen, with no user interface in it."""
