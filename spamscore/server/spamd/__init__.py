"""The spamd protocol, as spamc, Exim and spamass-milter speak it."""
