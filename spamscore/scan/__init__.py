"""What a mailbox says that the user did."""
