"""Triples, their spellings and RDF terms, and the one index of a KB."""
