"""The client for ordinary, blocking code. `playcall` exports its public names."""
