"""Pictures of objects, rendered from their surfaces."""
