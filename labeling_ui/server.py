"""The screen's process, as `protolabel label` starts it: its argument names the variable that holds its settings."""

import json
import os
import signal
import socket
import sys
from functools import partial
from pathlib import Path

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.web.bootstrap import load_config_options

from labeling_ui import components
from labeling_ui.access import Gate
from labeling_ui.api import routes
from labeling_ui.app import show_app
from labeling_ui.host import Host

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# These override whatever a user has set for their own Streamlit apps.
STREAMLIT_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.showSidebarNavigation": True,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "logger.level": "warning",
    "runner.postScriptGC": False,
    "server.allowedHosts": ["*"],  # the gate checks them, for every route
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableStaticServing": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": 1000,
    "theme.light.primaryColor": "#2563eb",
    "theme.dark.primaryColor": "#2f6df0",
}
HOST_CONFIG = {"allowedOrigins": [], "useExternalAuthToken": False, "metricsUrl": "", "blockErrorDialogs": True}


def _without_dialogs(app: ASGIApp) -> ASGIApp:
    """In an outage Streamlit's dialog would take the keyboard from the card. No option turns it off; this does."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_config = scope.get("path", "").endswith("/_stcore/host-config")
        await (JSONResponse(HOST_CONFIG) if is_config else app)(scope, receive, send)

    return serve


def main() -> None:
    # Every save is on disk before it is acknowledged, so stopping need not wait for a stage to end.
    for stop in STOP_SIGNALS:
        signal.signal(stop, lambda *_: os._exit(0))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    launch = json.loads(os.environ.pop(sys.argv[1]))
    listener = socket.socket(fileno=launch["socket"])
    address, port = listener.getsockname()[:2]
    os.chdir(Path(__file__).parent)  # away from any .streamlit folder of the user's
    sys.setswitchinterval(0.001)  # a save takes the interpreter back from training sooner
    load_config_options(STREAMLIT_OPTIONS | {"server.address": address, "server.port": port})
    host = Host(Path(launch["folder"]), launch["labeler"], is_shared=launch["token"] is not None)
    host.open()

    def page() -> None:
        show_app(host)

    gate = Middleware(partial(Gate, token=launch["token"], address=address, port=port))
    app = st.App(page, routes=[*routes(host), components.ROUTE], middleware=[gate, Middleware(_without_dialogs)])
    uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2)).run([listener])


if __name__ == "__main__":
    main()
