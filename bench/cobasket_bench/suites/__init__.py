"""Each suite chooses rows and entrants, races them, and lays out the results."""
