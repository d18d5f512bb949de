"""Readers and writers of every file that users give or get."""
