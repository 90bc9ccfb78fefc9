"""Maps of a node's jets that bring out who is who, section III-C."""
