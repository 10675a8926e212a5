"""The files that are mined: public, generated, and rewritten in other formats."""
