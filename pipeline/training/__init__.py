"""From a training set and a feature space to a model."""
