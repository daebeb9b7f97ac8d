"""The trained model. It knows no store and no project."""
