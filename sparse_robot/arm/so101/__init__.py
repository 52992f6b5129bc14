"""What is particular to the SO-101."""
