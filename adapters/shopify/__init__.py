"""A Shopify store behind the ports of the support desk, through the Admin GraphQL API."""
