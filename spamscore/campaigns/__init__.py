"""Groups of like messages in a folder of junk."""
