"""The blocking client, and all that the asyncio one shares with it. `playcall` exports the public names."""
