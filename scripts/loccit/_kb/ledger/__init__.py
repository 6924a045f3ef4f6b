"""What has been covered: the ledger, the topics and the record of each pass."""
