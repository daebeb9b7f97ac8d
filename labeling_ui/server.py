"""The screen's process, as `protolabel label` starts it."""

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
from streamlit.web.bootstrap import load_config_options

from labeling_ui.access import Gate
from labeling_ui.api import routes
from labeling_ui.app import show_app
from labeling_ui.host import Host
from pipeline.cli.screen import LAUNCH_VARIABLE, STOP_SIGNALS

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
    "theme.dark.primaryColor": "#3b82f6",
}


def main() -> None:
    # Every save is on disk before it is acknowledged, so stopping need not wait for a stage to end.
    for stop in STOP_SIGNALS:
        signal.signal(stop, lambda *_: os._exit(0))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    launch = json.loads(os.environ.pop(LAUNCH_VARIABLE))
    listener = socket.socket(fileno=launch["socket"])
    address, port = listener.getsockname()[:2]
    os.chdir(Path(__file__).parent)  # away from any .streamlit folder of the user's
    sys.setswitchinterval(0.001)  # a save takes the interpreter back from training sooner
    load_config_options(STREAMLIT_OPTIONS | {"server.address": address, "server.port": port})
    host = Host(Path(launch["folder"]), launch["labeler"])
    host.open()

    def page() -> None:
        show_app(host)

    gate = Middleware(partial(Gate, token=launch["token"], address=address, port=port))
    app = st.App(page, routes=routes(host), middleware=[gate])
    uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2)).run([listener])


if __name__ == "__main__":
    main()
