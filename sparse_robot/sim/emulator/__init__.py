"""Six STS3215 servos at the level of serial bytes. It shares no protocol code with the driver that it tests."""
