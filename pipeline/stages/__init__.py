"""Steps that read a project, compute, and write the result back."""
