"""Makes a gradient step fast, by recording its operations once and replaying them without Python."""
