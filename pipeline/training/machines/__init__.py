"""Training on machines' answers, each as far as it deserves."""
