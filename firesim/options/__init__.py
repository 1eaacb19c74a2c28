"""Declares each option once, and turns given options into a request.

Flags, help, job keys and docs/commands.md all derive from `table`.
"""
