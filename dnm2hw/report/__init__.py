"""What users read: terminal/ gives text, html/ the page and figures/ the drawings. The caller stores them.

What depends on the kind of body is registered in `bodies`, and what depends on the head in `heads`.
"""
