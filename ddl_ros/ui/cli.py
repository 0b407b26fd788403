"""The `ddl` command: finds the subcommand and runs it."""

import argparse
import ast
import importlib
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from ddl_ros.errors import Refusal
from ddl_ros.ui import commands

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one subcommand and returns the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a teacher's name must not depend on the terminal's locale
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = _parser(chosen=words[0] if words else None).parse_args(words or ["--help"])
        return arguments.run_command(arguments) or 0
    except Refusal as refusal:
        print(f"ddl {words[0]}: {refusal}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(f"ddl {words[0]}: {error.name} is not installed; see docs/guides/install.md", file=sys.stderr)
        return 1
    except BrokenPipeError:  # as in `ddl status | head`
        sys.stdout = None
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ddl", description="Teach one mobile robot, with several teachers.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for file in sorted(Path(commands.__file__).parent.glob("[a-z]*.py")):
        name = file.stem.rstrip("_").replace("_", "-")
        # Read rather than imported, so that no command pays for another's libraries.
        description = ast.get_docstring(ast.parse(file.read_bytes())) or ""
        subparser = subparsers.add_parser(
            name,
            help=description.partition("\n")[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        if name == chosen:
            module = importlib.import_module(f"{commands.__name__}.{file.stem}")
            module.add_arguments(subparser)
            subparser.set_defaults(run_command=module.run)
    return parser
