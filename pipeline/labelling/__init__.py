"""Which queries people are asked to label."""
