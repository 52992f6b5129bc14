"""The arm and its object, in the messages that RViz and robot_state_publisher expect."""

from geometry_msgs.msg import Point, Pose
from std_msgs.msg import Header

from sparse_robot.arm.so101.kinematics import JOINT_NAMES
from sparse_robot.nodes import topics
from sparse_robot.nodes.base import GraphNode
from sparse_robot.resources import resource_path
from sparse_robot.tasks.task import Sensed

BASE_FRAME = "base_link"


class StatePublisher:
    def __init__(self, node: GraphNode) -> None:
        self._node = node
        self._description = resource_path("sim_assets/so101.urdf").read_text()
        node.advertise(topics.JOINT_STATES, topics.ROBOT_DESCRIPTION, topics.OBJECT_POSE, topics.HAND_POSE)

    def publish(self, sensed: Sensed | None) -> None:
        if sensed is None:
            return
        node = self._node
        node.show(topics.ROBOT_DESCRIPTION, self._description)
        header = Header(stamp=node.node.get_clock().now().to_msg(), frame_id=BASE_FRAME)
        node.publish(topics.JOINT_STATES, header=header, name=list(JOINT_NAMES), position=sensed.joints.tolist())
        for topic, position in ((topics.OBJECT_POSE, sensed.object), (topics.HAND_POSE, sensed.hand)):
            if position is not None and node.has_listeners(topic):
                x, y, z = position.tolist()
                node.publish(topic, header=header, pose=Pose(position=Point(x=x, y=y, z=z)))
