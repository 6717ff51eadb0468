"""Turns, commands and console pages at the usual size and far above it."""
