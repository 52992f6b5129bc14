"""Gymnasium goal environments, their rules and their scripted demonstrators."""
