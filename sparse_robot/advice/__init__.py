"""What a person tells the robot: devices, and who is in control. Nothing here needs ROS or torch."""
