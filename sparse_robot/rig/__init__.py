"""A physical arm and what is around it: the night watch, parking, the host, the object's sensor and the leader arm."""
