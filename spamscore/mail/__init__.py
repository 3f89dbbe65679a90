"""The bytes of mail, read into a flat `Message`."""
