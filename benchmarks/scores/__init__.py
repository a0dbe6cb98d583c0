"""`make scores`: trains recipes, plays each export through a real server, and writes the table in docs/agents.md."""
