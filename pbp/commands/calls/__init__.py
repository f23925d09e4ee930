"""The QM calls for a roll, and players' rolls answer the call."""
