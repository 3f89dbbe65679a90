"""The manual page and the completion files, which are installed beside the package."""
