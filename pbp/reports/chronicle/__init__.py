"""The chronicle: a campaign as a static web site."""
