# What every reinforcement-learning preset shares. Not a method by itself.
parts:
  reward:
    use: sparse_robot.methods.task_reward:TaskReward
  replay:
    use: sparse_robot.methods.pools:Pool
    pool: all
  successes:
    use: sparse_robot.methods.pools:Pool
    pool: successes
  cloning:
    use: sparse_robot.methods.cloning:Cloning
