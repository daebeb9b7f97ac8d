"""Learning curves from a simulated labeller, and blind trials."""
