"""Option parsing and output for `cli.py`. `--help` imports only `options`, so that it starts quickly."""
