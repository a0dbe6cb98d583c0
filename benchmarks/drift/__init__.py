"""How surely drift is found, and what looking for it costs."""
