# Single life, with a reward for being where the prior run has been.
include: _single-life
parts:
  familiarity:
    use: sparse_robot.methods.qwale:FamiliarityReward
