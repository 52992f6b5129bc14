"""The `learner` node: trains on the log as it grows, publishes weights, and keeps the checkpoint and summary."""

import contextlib
import os
import time

import filelock
from diagnostic_msgs.msg import DiagnosticStatus

from sparse_robot.errors import BadMessage
from sparse_robot.nodes import topics
from sparse_robot.nodes.base import Every, GraphNode
from sparse_robot.nodes.step_stream import StepStream
from sparse_robot.nodes.weights import WeightsReceiver, publish_weights
from sparse_robot.runtime.ending import Ending
from sparse_robot.runtime.preparation import prepare
from sparse_robot.runtime.reports import describe_effort, describe_point
from sparse_robot.runtime.run_folder import RunFolder
from sparse_robot.runtime.training import Training, use_one_thread

_FAR_BEHIND_STEPS = 1000
_LAST_STEPS_S = 2.0
_WEIGHT_BYTES_A_SECOND = 50e6  # the agent unpacks them between its steps


class LearnerNode(GraphNode):
    def run(self) -> None:
        os.nice(10)  # the arm and the agent come first
        use_one_thread()
        self.advertise(topics.WEIGHTS, topics.DIAGNOSTICS)
        notice = self.wait_for_run()
        self._folder = folder = RunFolder(notice.folder)
        run = prepare(folder.settings(), folder)
        self._period_s = run.task.period_s
        with contextlib.ExitStack() as stack:
            self._training = training = Training(run, folder, stack)
            stack.enter_context(folder.claimed("learner"))
            stack.enter_context(folder.explaining_faults())
            self._stream = stream = stack.enter_context(contextlib.closing(StepStream(self, folder)))
            training.start(stream.logged_steps())
            self._points_told = len(training.keeper.summary()["curve"])
            if notice.scorers:
                training.learner.fit_only([name for name in training.learner.models if name not in notice.scorers])
                copies = training.learner.model_tensors(notice.scorers)
                WeightsReceiver(self, topics.CLASSIFIER_WEIGHTS, copies, stream.logged_steps)
            self.serve("save", self._save)
            if self._follow(notice.total_steps, Ending(run.settings, self.session.began())):
                self._finish()
            elif not training.is_replaying:
                self._hear_last_steps()
                self.log.info(f"{self._save()} The same command resumes.")

    def _follow(self, total_steps: int | None, ending: Ending) -> bool:
        """Returns whether the run reached its end."""
        training, stream, history = self._training, self._stream, self._training.learner.history
        size = sum(tensor.nbytes for tensor in training.learner.bundle().tensors.values())
        may_publish, behind_is_due = Every(size / _WEIGHT_BYTES_A_SECOND), Every(0.05)
        published, published_at, report_is_due = None, 0.0, Every(0.5)
        while not self.should_stop():
            training.hear(stream.read(hurry=training.is_replaying))
            if not stream.has_caught_up:
                continue
            if ending.has_come(history, total_steps, training.keeper.curve):
                return True
            if published != history.steps and (not stream.backlog() or behind_is_due) and may_publish:
                (published, tensors), published_at = training.learner.bundle(), time.monotonic()
                publish_weights(self, topics.WEIGHTS, published, tensors)
            elif published is not None and time.monotonic() - published_at > 1:
                published_at = time.monotonic()
                self.repeat(topics.WEIGHTS)
            if report_is_due:
                self._report()
        return False

    def _report(self) -> None:
        self._training.keeper.write_summary()
        summary, backlog = self._training.keeper.summary(), self._stream.backlog()
        for point in summary["curve"][self._points_told :]:
            self.log.info(describe_point(point, summary, self._period_s))
        self._points_told = len(summary["curve"])
        if is_behind := backlog > _FAR_BEHIND_STEPS:
            self.warn("behind", f"The learner is {backlog} steps behind. Lower speed:=, or let speed:=0 wait for it.")
        level, text = (DiagnosticStatus.WARN, "behind") if is_behind else (DiagnosticStatus.OK, "training")
        self.diagnose(level, text, steps=summary["steps"], steps_behind=backlog)

    def _save(self) -> str:
        if self._training.is_replaying:
            raise BadMessage("The run is still loading, and its checkpoint is up to date.")
        self._training.keeper.save()
        return f"Saved at step {self._training.learner.history.steps}."

    def _hear_last_steps(self) -> None:
        """The agent may still be logging one. Whatever there is no time for, the next start trains on."""
        with contextlib.suppress(filelock.Timeout), self._folder.lock("actor", _LAST_STEPS_S / 2):
            pass
        deadline = time.monotonic() + _LAST_STEPS_S
        while time.monotonic() < deadline and (records := self._stream.read()):
            self._training.hear(records)

    def _finish(self) -> None:
        self.session.end()  # first, so that an arm parks meanwhile
        self._hear_last_steps()
        self._training.keeper.finish()
        self._report()
        self._training.draw_pictures()
        self.log.info(describe_effort(self._training.keeper.summary()))
        self.log.info(f"Finished. The summary, curve and policy are in {self._folder.path}")
