"""The agent of a graph that runs a trained policy. It changes nothing in the run's folder."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from sparse_robot.experience.records import Record
from sparse_robot.experience.run_log import RunLog
from sparse_robot.nodes.agent import AgentNode
from sparse_robot.nodes.robot_parameters import RobotParameters
from sparse_robot.runtime.deployment import Deployment, DeploySettings
from sparse_robot.runtime.preparation import Prepared
from sparse_robot.runtime.resolve import resolve_robot
from sparse_robot.runtime.run_folder import RunFolder


class DeployParameters(DeploySettings, RobotParameters):
    out: Path = Field(description="The folder of a trained run.")


class DeployingAgent(AgentNode):
    def open_run(self, stack: contextlib.ExitStack) -> tuple[Prepared, RunLog]:
        parameters = self.parameters(DeployParameters)
        folder = RunFolder(parameters.out)
        where = resolve_robot(parameters.robot_flags(), parameters.config, parameters.assignments(), folder.settings())
        self._deployment = deployment = Deployment(folder, parameters, where)
        # In the session's folder, so that an agent which comes back does not make its attempts again.
        path = self.session.folder / "log.sqlite" if self.session.folder else RunLog.TEMPORARY
        log = stack.enter_context(contextlib.closing(RunLog(path)))
        deployment.hear(log.records())
        self.log.info(deployment.description)
        stack.callback(lambda: self.log.info(deployment.tally()))
        self.announce(deployment.run.settings, "", None, [])
        return deployment.run, log

    def load_weights(self) -> None:
        self.actor.receive(self._deployment.bundle)

    def waiting_for(self) -> str | None:
        return "finished" if self._deployment.is_over() else None

    def after_step(self, records: Sequence[Record]) -> None:
        for line in self._deployment.hear(records):
            self.log.info(line)
        if self._deployment.is_over():
            self.session.end()
