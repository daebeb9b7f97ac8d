"""The pool's clusters: the tree, their quality and terms, sweeps, and exchanging files."""
