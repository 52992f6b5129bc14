"""Cameras, and finding the object in what they see."""
