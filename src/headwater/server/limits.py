"""Bounds on what a request may ask, over HTTP and over MCP."""

DEEPEST = 1000
LONGEST_TEXT = 4096
LONGEST_TIME = 64
