"""A model at work on files and on live requests."""
