"""The self-contained HTML report. Its modules need the `report` extra."""
