"""A recipe's schema, its files, its defaults and its limits."""
