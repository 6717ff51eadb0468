"""Evidence that Stepwell survives crashes and load, from outside. docs/reliability.md gives the method."""
