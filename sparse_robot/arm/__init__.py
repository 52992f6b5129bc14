"""The arm: its interface, kinematics and safety gate. Twin and hardware share all of it."""
