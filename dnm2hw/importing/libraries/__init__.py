"""A module for each library. It hands the trees to treelite, and keeps the names that treelite drops."""
