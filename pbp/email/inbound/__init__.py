"""Mail coming in: it is fetched, stored, checked and played."""
