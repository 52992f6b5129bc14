# Baseline: the forward policy alone, with no resets.
include: _learner
parts:
  naive:
    use: sparse_robot.methods.baselines:Naive
