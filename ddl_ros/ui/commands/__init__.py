"""The subcommands of `ddl`, one module each.

`set_aside.py` is `ddl set-aside`, and `import_.py` is `ddl import`. A module has:

- a docstring, whose first line is its entry in `ddl --help`;
- `add_arguments(parser)`;
- `run(arguments)`, which returns an exit status or None, and raises `Refusal` to fail with a message.

Only the chosen command's module is imported.
"""
