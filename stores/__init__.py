"""LMDB storage: people's work in one environment, everything rebuildable in another."""
