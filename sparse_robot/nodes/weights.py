"""Versioned bundles of tensors on a topic."""

import array
from collections.abc import Callable, Mapping
from typing import Any

import torch
from std_msgs.msg import MultiArrayDimension, MultiArrayLayout
from torch import Tensor

from sparse_robot.errors import BadMessage
from sparse_robot.nodes import wire
from sparse_robot.nodes.base import GraphNode
from sparse_robot.nodes.topics import Topic


def publish_weights(node: GraphNode, topic: Topic, steps: int, tensors: Mapping[str, Tensor]) -> None:
    data = wire.encode_tensors({name: tensor.numpy(force=True) for name, tensor in tensors.items()})
    label = wire.WeightsLabel.of(node.session.name, steps=steps).model_dump_json()
    layout = MultiArrayLayout(dim=[MultiArrayDimension(label=label, size=len(data), stride=len(data))])
    node.publish(topic, layout=layout, data=array.array("B", data))


class WeightsReceiver:
    """Overwrites `tensors` with each newer bundle, whole or not at all."""

    def __init__(
        self, node: GraphNode, topic: Topic, tensors: Mapping[str, Tensor], logged_steps: Callable[[], int]
    ) -> None:
        self.version: int | None = None
        self._session, self._tensors, self._logged_steps = node.session.name, tensors, logged_steps
        self._like = {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
        node.subscribe(topic, self._hear)

    def _hear(self, message: Any) -> None:
        if len(message.layout.dim) != 1:
            raise BadMessage("it has no label")
        version = wire.WeightsLabel.decode(message.layout.dim[0].label, self._session).steps
        if not (self.version or 0) <= version <= self._logged_steps():
            raise BadMessage(f"weights of step {version} are stale, or ahead of the log")
        for name, values in wire.decode_tensors(bytes(message.data), self._like).items():
            self._tensors[name].copy_(torch.from_numpy(values))
        self.version = version
