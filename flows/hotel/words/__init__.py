"""The words of booking a room: everyday ones, and those that a catalog brings."""
