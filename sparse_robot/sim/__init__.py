"""The PyBullet twin."""
