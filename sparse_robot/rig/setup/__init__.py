"""`sparse-robot setup`: from a plugged-in arm and a webcam to a proved `rig.yaml`."""
