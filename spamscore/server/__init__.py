"""Processes and sockets, for a whole site. docs/site.md is its manual."""
