"""An HTML part into the text and links that its reader sees."""
