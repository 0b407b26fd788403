"""What people use: the `ddl` command."""
