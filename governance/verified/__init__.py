"""Owners' own answers: adding, confirming, listing and removing them."""
