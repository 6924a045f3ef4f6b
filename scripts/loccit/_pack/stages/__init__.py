"""From sources to a record: notes, audits, conflicts and the digest."""
