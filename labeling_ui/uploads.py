"""Inputs for files, shared by the start page and the data page."""

import streamlit as st

from pipeline.files.records import ReadOptions

FORMATS = "Text, CSV, TSV, Excel, Parquet or JSON"
ENCODERS = {
    "all-MiniLM-L6-v2": "English, quick",
    "best": "English, best and slower",
    "multilingual": "Many languages",
    "none": "No encoder: words alone, nothing to download",
}


def read_options() -> ReadOptions:
    with st.expander("If a file is misread"):
        columns = st.columns(4)
        text = columns[0].text_input("Column of queries")
        label = columns[1].text_input("Column of categories")
        count = columns[2].text_input("Column of counts")
        encoding = columns[3].text_input("Encoding")
    return ReadOptions(text or None, (label,) if label else (), count or None, encoding or None)
