# What the single-life presets share. Not a method by itself.
video: false
evaluation: {of: life, every_steps: 100}
learner: {warm_up_steps: 50, pretrain_updates: 0, updates_per_step: 4}
parts:
  life:
    use: sparse_robot.methods.single_life:SingleLife
  noise:
    use: sparse_robot.methods.single_life:Noise
  reward:
    use: sparse_robot.methods.task_reward:TaskReward
  replay:
    use: sparse_robot.methods.pools:Pool
    pool: life
  successes:
    use: sparse_robot.methods.pools:Pool
    pool: successes
  classifier:
    use: sparse_robot.methods.qwale:Familiarity
    fit_every: 8
