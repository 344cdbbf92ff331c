"""Payment gateways, and joining one to a database. Shopify's is with the rest of Shopify."""
