"""The columns of a tray task's readings. A real arm and a webcam can give every one."""

TOOL = slice(0, 3)
TARGET = slice(3, 6)  # where the tool was last told to go
TOOL_STEP = slice(6, 9)  # how far it moved in the last step
OBJECT = slice(9, 12)  # the estimate of `ObjectEstimate`
UNSETTLED = 12  # 0 when the object is freshly seen, and neither held nor being pushed
ACHIEVED = slice(9, 13)
SEEN = 13
HOLDING = 14
CLOSING = 15  # the last gripper command
JOINTS = slice(16, 22)
JAW = 21
SIGHTING = slice(22, 25)  # the sensor's own reading; 0 when not seen
HIDDEN_S = 25  # for how long it has been neither seen nor held, up to 2 s
SIZE = 26
