"""The `dtc` command: a module for each subcommand, with its `add_parser` and its `run`."""
