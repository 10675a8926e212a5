"""The Python peers. These modules run in the timed process, and import only what they need."""
