"""What a run keeps in its folder, and how a later run reads it back."""
