"""Alarms and detectors: the ordinary stages train a vote, and rows that it never saw set its threshold."""
