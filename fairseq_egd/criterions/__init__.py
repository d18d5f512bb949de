"""The fairseq criterion, which the tasks import."""
