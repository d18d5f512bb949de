"""Triples, names, subwords and the files that hold them."""
