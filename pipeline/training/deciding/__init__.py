"""What is learnt after the linear model: true probabilities, "none" as a class, and where answers are sure."""
