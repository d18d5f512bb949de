"""Words, sentences, values and mentions. Nothing here knows a KB or a model."""
