"""The fairseq tasks. fairseq imports this package itself, given `--user-dir`."""
