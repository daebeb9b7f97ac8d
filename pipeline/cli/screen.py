"""The command that opens the labelling screen."""

import json
import os
import signal
import sys
from pathlib import Path
from urllib.parse import urlencode

import click

from pipeline.cli.common import FOLDER, say, show
from pipeline.cli.listening import listen, listening_options, token_for, url_of

LAUNCH_VARIABLE = "PROTOLABEL_SCREEN"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
USUAL_PORTS = range(8501, 8601)


@click.command()
@click.argument("folder", metavar="PROJECT", type=FOLDER)
@listening_options(USUAL_PORTS)
@click.option("--labeler", metavar="NAME", help="The name of the first browser to open the screen.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def label(folder: Path, port: int | None, host: str, token: str | None, labeler: str | None, no_browser: bool) -> None:
    """Open the labelling screen. If PROJECT does not exist yet, make it in the browser."""
    from pipeline.data.settings import SETTINGS_FILE
    from pipeline.data.workspace import Workspace

    if (folder / SETTINGS_FILE).exists():
        Workspace(folder)  # a damaged project is refused here, in one line
    listener = listen(host, port, USUAL_PORTS)
    url, token = url_of(listener), token_for(listener, token)
    show(f"{url}/?{urlencode({'token': token})}" if token else url)
    say("The labelling screen is at that address. Ctrl-C stops it.")
    has_display = sys.platform == "darwin" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if has_display and not no_browser:
        click.launch(url)  # without the token, since other users can read a browser's command line
    listener.set_inheritable(True)
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # until the server is ready to take them quietly
    launch = {"folder": str(folder.resolve()), "socket": listener.fileno(), "token": token, "labeler": labeler}
    # The server takes this process's place, so no child can outlive it. -P keeps a user's pipeline.py off its path.
    os.execve(
        sys.executable,
        [sys.executable, "-P", "-m", "labeling_ui.server", LAUNCH_VARIABLE],
        os.environ | {LAUNCH_VARIABLE: json.dumps(launch)},
    )


COMMANDS = [label]
