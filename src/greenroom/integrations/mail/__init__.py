"""A mailbox over IMAP and SMTP, and the way by which reports reach the owner."""
