"""The ROS 2 nodes. They carry messages to and from the code that `train` uses, and hold no learning logic."""
