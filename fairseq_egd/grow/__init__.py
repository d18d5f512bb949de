"""From a folder of documents to the facts that the KB lacks, with their evidence, for review."""
