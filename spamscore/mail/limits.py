"""How much of a message is read. docs/mail.md states these to users."""

MIB = 1024 * 1024

# Past one of these a message is scored on what was read, and learned from the same.
MESSAGE_BYTES = 64 * MIB  # above the 10 to 50 that mail servers commonly accept
# These lie far above ordinary mail, and keep the worst message to seconds and under a gibibyte.
HEADER_BYTES = MIB
HEADER_LINES = 10_000
PARTS = 1_000
NESTING = 40
HTML_TAGS = 25_000

# Text beyond these adds nothing to a verdict, so it is passed over.
PART_TEXT_BYTES = MIB
MESSAGE_TEXT_BYTES = 3 * MIB
PDF_BYTES = 8 * MIB  # of all PDFs, with what is unpacked from them
HEADER_VALUE_CHARACTERS = 4_000  # part of every identity, so it cannot change
