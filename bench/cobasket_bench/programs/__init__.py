"""How to call each program, and how to read what it reports."""
