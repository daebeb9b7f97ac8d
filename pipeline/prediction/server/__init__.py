"""`protolabel serve`: a model behind HTTP, for live queries."""
