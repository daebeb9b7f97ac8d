"""The classic text classifiers, to compare with the default."""
