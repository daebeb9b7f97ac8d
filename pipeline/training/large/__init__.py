"""What keeps training quick with many labels or many categories."""
