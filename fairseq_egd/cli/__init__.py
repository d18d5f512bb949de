"""The `egd` command."""
