"""One TOML file for each board."""
