"""The `protolabel` command. Its modules import the rest of the product only inside commands, to start quickly."""

import errno
import gc
import os
import resource
import sys

import click

from pipeline.cli import categories, clusters, compare, data, experiment, machines, screen, shipping, stages
from pipeline.cli.common import say
from pipeline.errors import UserError
from stores.errors import StoreError

INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100, "show_default": True})
@click.version_option(package_name="protolabel")
def protolabel() -> None:
    """Categorize a large pile of short texts from a few well-chosen labels.

    The usual order is init, import, label, run, predict. `protolabel demo DIR` makes a project to try.
    """


for module in (data, stages, machines, shipping, categories, screen, clusters, experiment, compare):
    for command in module.COMMANDS:
        protolabel.add_command(command)


def main() -> None:
    """The one place where errors become a line for the user."""
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own reserves a gigabyte of addresses
    gc.set_threshold(100_000)  # rows come as millions of short-lived tuples, which hold no cycles to look for
    try:
        sys.exit(protolabel(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "protolabel"
        _fail(f"{error.format_message()} See `{path} --help`.", error.exit_code)
    except (UserError, StoreError, click.ClickException) as error:
        _fail(str(error))
    except click.Abort:
        _fail("Interrupted. Nothing saved is lost.", INTERRUPTED)
    except UnicodeEncodeError as error:
        _fail(f"{error.object[:80]!a} is not valid text. Check your terminal's encoding.")
    except MemoryError:
        _fail("Out of memory. Free some, or lower sample_size in protolabel.toml.")
    except BrokenPipeError:
        os._exit(1)  # the reader has gone; a normal exit would try to flush to it again
    except OSError as error:
        advice = "Free some disk space" if error.errno == errno.ENOSPC else "Check the path and its permissions"
        _fail(f"{error.filename or 'Cannot read or write'}: {error.strerror or error}. {advice}.")


def _fail(message: str, status: int = 1) -> None:
    say(f"Error: {' '.join(message.splitlines())}")
    sys.exit(status)
