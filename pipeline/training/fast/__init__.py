"""The model behind `--fast`: it imitates the full one without encoding whole queries."""
