"""Files the mail of an inbox by its verdict, after delivery. It only ever moves."""
