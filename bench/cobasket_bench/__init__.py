"""Races cobasket against other miners, and checks that all give the same answer."""
