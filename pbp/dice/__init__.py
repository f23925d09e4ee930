"""Parsing dice notation and rolling it. The source of random numbers is passed in."""
