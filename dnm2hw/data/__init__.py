"""Users' tables: reading them, the kinds of their columns, and splitting them."""
