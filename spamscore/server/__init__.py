"""Processes and sockets, for a whole site. docs/server.md is its manual."""
