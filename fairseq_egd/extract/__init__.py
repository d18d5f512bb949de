"""Text to facts with the reader: windows, entities, the KB's names, and confidences."""
