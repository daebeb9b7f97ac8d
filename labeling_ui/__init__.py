"""The Streamlit labelling screen."""
