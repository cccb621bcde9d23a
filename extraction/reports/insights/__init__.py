"""What the definitions of a corpus are like."""
