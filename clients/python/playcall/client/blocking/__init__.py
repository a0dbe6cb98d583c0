"""The threads and sockets on which the blocking client runs the core."""
