"""`cocktail label`: a web page for labelling images and reviewing the audit's findings."""
