"""Every topic, with its type and its quality of service. All names are relative."""

from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image, JointState, Joy
from std_msgs.msg import Bool, Float32, String, UInt8MultiArray

_LATCHED = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.VOLATILE)
_QUEUED = QoSProfile(depth=100, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.VOLATILE)
# Matches a device's node whichever reliability it offers.
_DEVICE = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT, durability=DurabilityPolicy.VOLATILE)


class Topic(NamedTuple):
    name: str
    kind: Any
    qos: QoSProfile
    perishable: bool = False  # whether it can move the arm, so that a late message is dropped

    @property
    def reading_qos(self) -> QoSProfile:
        """Never a queue of one, from which a foreign message could push ours."""
        return QoSProfile(
            depth=max(self.qos.depth, 5), reliability=self.qos.reliability, durability=self.qos.durability
        )


JOY = Topic("joy", Joy, _DEVICE, perishable=True)
TWIST = Topic("cmd_vel", Twist, _DEVICE, perishable=True)
TWIST_STAMPED = Topic("cmd_vel_stamped", TwistStamped, _DEVICE, perishable=True)
KEYS = Topic("keys", String, _QUEUED, perishable=True)
FEEDBACK = Topic("feedback", String, _QUEUED)

JOINT_STATES = Topic("joint_states", JointState, _QUEUED)
ROBOT_DESCRIPTION = Topic("robot_description", String, _LATCHED)
OBJECT_POSE = Topic("object_pose", PoseStamped, _QUEUED)
HAND_POSE = Topic("hand_pose", PoseStamped, _QUEUED)
IMAGE = Topic("image", Image, LATEST)
FRAMES = Topic("image/compressed", CompressedImage, LATEST)
DIAGNOSTICS = Topic("diagnostics", DiagnosticArray, _QUEUED)
STOPPED = Topic("stopped", Bool, _LATCHED)
PHASE = Topic("phase", String, _LATCHED)
CONTROL = Topic("control", String, _LATCHED)
STEPS = Topic("steps", String, _QUEUED)
SCORE = Topic("classifier/score", Float32, _QUEUED)
DIVERGENCE = Topic("classifier/divergence", Float32, _LATCHED)

RUN = Topic("run", String, _LATCHED)
COMMAND = Topic("arm/command", String, _QUEUED, perishable=True)
RESULT = Topic("arm/result", String, _LATCHED)
TOUCH = Topic("advice/touch", String, _QUEUED, perishable=True)
SIGNAL = Topic("advice/feedback", String, _QUEUED)
WEIGHTS = Topic("learner/weights", UInt8MultiArray, _LATCHED)
CLASSIFIER_WEIGHTS = Topic("classifier/weights", UInt8MultiArray, _LATCHED)
