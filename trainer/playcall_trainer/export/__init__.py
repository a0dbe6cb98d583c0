"""From a torch policy to a policy file, checked before it appears."""
