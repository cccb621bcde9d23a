"""Groups of documents that use identifiers alike, and the meanings that they lend."""
