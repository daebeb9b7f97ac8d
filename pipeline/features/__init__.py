"""The pool's embeddings and word counts, and the feature space that is fitted on them."""
