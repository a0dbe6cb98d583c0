"""What operators see: metrics, probes and the log."""
