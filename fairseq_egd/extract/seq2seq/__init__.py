"""Extracting with a model that writes triples, as the paper's does, in place of the reader."""
