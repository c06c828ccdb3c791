"""Reading numbers, equations, sentences and topics out of plain text.

Patterns here and in the scorers use atomic groups, `(?>(?:...)*)`, never `(?:...)*+`, which matches
wrongly before Python 3.11.5.
"""
