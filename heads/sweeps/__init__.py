"""Connects a store to the search: settings files, saved sweeps, and migrations of their earlier formats."""
