"""Where mail lies: folders, their roles, and the messages in them."""
