"""Reading numbers, equations, sentences and topics out of plain text."""
