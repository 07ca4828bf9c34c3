"""The interfaces for other programs: the HTTP API, and the MCP server for assistants."""
