"""Reading a campaign: status, the log, the chronicle and the dice ledger."""
