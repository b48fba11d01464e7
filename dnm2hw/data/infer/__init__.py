"""What a file leaves unsaid: its header, its label and the kinds of its columns."""
