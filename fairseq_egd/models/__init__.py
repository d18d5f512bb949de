"""The fairseq model. fairseq imports this package itself, given `--user-dir`."""
