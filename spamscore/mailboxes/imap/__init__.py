"""Mail on an IMAP server. Only `address` and `login` are light enough to import at will."""
