"""The design that a model makes, its files and the build folder."""
