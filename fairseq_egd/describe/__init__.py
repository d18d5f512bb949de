"""Triples to true text: drafting, checking, phrases, and choosing what to say of a graph."""
