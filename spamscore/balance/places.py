"""Where in a message evidence can be. Each place is a group of the balance."""

SENDER = "sender"
ROUTE = "route"
SUBJECT = "subject"
TEXT = "text"
LINKS = "links and attachments"
SOFTWARE = "sending software"

PLACES = (SENDER, ROUTE, SUBJECT, TEXT, LINKS, SOFTWARE)
