"""Getting a shop's orders and products into the database, from an export or a push."""
