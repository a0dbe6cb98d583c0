"""A game loop with many short-lived NPCs, through each language's AgentGroup."""
