"""A desk's jobs as tools for another agent. `frontdesk.adapters.mcp` serves them."""
