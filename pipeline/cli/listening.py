"""Where a server listens, and when it needs an access token."""

import errno
import ipaddress
import secrets
import socket
from collections.abc import Callable, Sequence

import click

from pipeline.cli.common import Command, say
from pipeline.errors import UserError


def listening_options(usual_ports: Sequence[int]) -> Callable[[Command], Command]:
    ports = f"By default the first free one from {usual_ports[0]}."
    port = click.option("--port", metavar="N", type=click.IntRange(0, 65535), help=ports)
    host = click.option(
        "--host", metavar="H", default="127.0.0.1", help="The address to listen on; 0.0.0.0 lets others in."
    )
    token = click.option(
        "--token",
        metavar="T",
        envvar="PROTOLABEL_TOKEN",
        show_envvar=True,
        help="The access token. Beyond loopback, one is made up if none is given.",
    )
    return lambda command: port(host(token(command)))


def listen(host: str, port: int | None, usual_ports: Sequence[int]) -> socket.socket:
    """With no `port`, on the first of `usual_ports` that is free."""
    for candidate in usual_ports if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise UserError(f"Cannot listen on {host}: {error.strerror}. Check --host and --port.") from error
    raise UserError(f"Port {candidate} is in use. Choose another with --port.")


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    if ipaddress.ip_address(address).is_unspecified:
        say("Others join by putting this machine's name in place of localhost.")
        address = "localhost"
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def token_for(listener: socket.socket, given: str | None) -> str | None:
    """Beyond loopback, a token is made up if none is given."""
    is_loopback = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    return given or (None if is_loopback else secrets.token_urlsafe(24))
