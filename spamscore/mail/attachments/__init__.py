"""What is read of attached files: which kind each is, invitations, and the links of a PDF."""
