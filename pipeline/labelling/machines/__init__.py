"""A language model as a first pass: what it is asked, how, and which of its answers people check."""
