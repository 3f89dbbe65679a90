"""The milter protocol, by which Postfix shows us each message before it accepts it."""
