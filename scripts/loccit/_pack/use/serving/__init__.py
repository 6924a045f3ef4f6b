"""The MCP server of a pack."""
