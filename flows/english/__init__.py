"""What the rule readers know of English: numbers, dates and negation."""
