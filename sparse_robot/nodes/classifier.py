"""The `classifier` node: fits the method's scorers on the step stream, and publishes their weights and verdicts."""

import contextlib
import os

from sparse_robot.experience.records import Step
from sparse_robot.nodes import topics, wire
from sparse_robot.nodes.base import Every, GraphNode
from sparse_robot.nodes.step_stream import StepStream
from sparse_robot.runtime.run_folder import RunFolder


class ClassifierNode(GraphNode):
    def run(self) -> None:
        os.nice(10)
        self.advertise(topics.CLASSIFIER_WEIGHTS, topics.SCORE, topics.DIVERGENCE)
        if (notice := self.wait_for_run()).scorers:
            self._fit(notice)
        else:
            self.log.info("This method has no classifier, so there is nothing to do here.")
            super().run()

    def _fit(self, notice: wire.RunNotice) -> None:
        # Here, so that an idle node does not load torch.
        from sparse_robot.learning.seams import Scorer
        from sparse_robot.nodes.weights import publish_weights
        from sparse_robot.runtime.checkpoints import load_checkpoint
        from sparse_robot.runtime.modeller import Modeller
        from sparse_robot.runtime.preparation import prepare
        from sparse_robot.runtime.training import use_one_thread

        use_one_thread()
        folder = RunFolder(notice.folder)
        run = prepare(folder.settings(), folder)
        modeller = Modeller(run.settings, run.choices, run.task, run.demonstrations, run.prior)
        modeller.fit_only(notice.scorers)
        tensors = modeller.model_tensors(notice.scorers)
        shown = next(model for model in modeller.models.values() if isinstance(model, Scorer))
        self.wait_until(folder.checkpoint.exists)  # the learner pre-trains them, and checkpoints its copy
        trained = load_checkpoint(folder.checkpoint, tensors, run.settings)["steps"]
        weights_are_due, metrics_are_due = Every(0.05), Every(1.0)
        with folder.explaining_faults(), contextlib.closing(StepStream(self, folder)) as stream:
            trained = min(trained, stream.logged_steps())
            while not self.should_stop():
                for record in stream.read(hurry=modeller.history.steps < trained):
                    modeller.observe(record)
                    if isinstance(record, Step) and record.seq >= trained:
                        modeller.train()
                        if stream.has_caught_up:
                            self.publish(topics.SCORE, data=float(shown.score(record.next_readings)))
                        if stream.has_caught_up and weights_are_due:
                            publish_weights(self, topics.CLASSIFIER_WEIGHTS, stream.steps_read, tensors)
                if metrics_are_due and (divergence := shown.metrics().get("divergence")) is not None:
                    self.publish(topics.DIVERGENCE, data=float(divergence))
