"""Reading a data directory and optional label tables into image records with labels and splits."""
