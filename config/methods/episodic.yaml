# Baseline: a person resets the scene after every attempt.
include: _learner
parts:
  episodic:
    use: sparse_robot.methods.baselines:Episodic
