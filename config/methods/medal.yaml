# The backward policy matches the states of the forward demonstrations.
include: _learner
objectives:
  match: {ends_on_success: false}
parts:
  medal:
    use: sparse_robot.methods.medal:Medal
  unstuck:
    use: sparse_robot.methods.unstuck:Unstuck
    patience: 5  # a backward segment never counts as a success here
  classifier:
    use: sparse_robot.methods.medal:MatchClassifier
  match_reward:
    use: sparse_robot.methods.medal:MatchReward
    objectives: [match]
  match_replay:
    use: sparse_robot.methods.medal:AsBackward
    objectives: [match]
  match_cloning:
    use: sparse_robot.methods.cloning:Cloning
    objectives: [match]
