"""The `sparse-robot` command: parsing and printing only."""
