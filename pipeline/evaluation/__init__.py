"""How good a model is, and what the labels bought."""
