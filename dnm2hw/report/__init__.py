"""What users read: text, plots and the HTML page."""
