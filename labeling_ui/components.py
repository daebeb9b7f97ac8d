"""The parts of the screen that live in the browser. Each is a JavaScript module in browser/, served as it is."""

from pathlib import Path
from typing import Any

import streamlit as st
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from streamlit.components.v2.types import ComponentRenderer

FILES = Path(__file__).with_name("browser")
# Streamlit runs this from a blob, which can import only by a full address. It would take a single line for a path.
LOADER = """const loading = import(location.origin + "/browser/MODULE.js");
export default async (mount) => (await loading).default(mount);"""


class _RecheckedFiles(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"  # or a browser would go on running the previous release's
        return response


ROUTE = Mount("/browser", _RecheckedFiles(directory=FILES))


def read(*names: str) -> str:
    return "\n".join((FILES / name).read_text(encoding="utf-8") for name in names)


def component(module: str, html: str, css: str | None = None) -> ComponentRenderer:
    """One without `css` is styled by the page's own style.css."""
    loader = LOADER.replace("MODULE", module)
    return st.components.v2.component(module, html=html, css=css, js=loader, isolate_styles=css is not None)
