"""Exports a torch policy as a policy file, after checking that the two agree."""
