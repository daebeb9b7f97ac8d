"""Writing labels and predictions."""
