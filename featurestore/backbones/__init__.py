"""Backbone specifications, the sources of their weights, and the code that builds their networks."""
