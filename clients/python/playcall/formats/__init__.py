"""What the trainer, the server and the client must agree on."""
