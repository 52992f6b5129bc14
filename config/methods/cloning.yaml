# Baseline: copy the demonstrations, then learn nothing more. The life only exercises that policy.
learner:
  critics: 0
  learning_rate: 0.001
  actor_every: 1
  pretrain_updates: 2000
  updates_per_step: 0
parts:
  cloning:
    use: sparse_robot.methods.cloning:CloningAlone
    weight: 1.0
    batch_size: 128
  forward_backward:
    use: sparse_robot.methods.forward_backward:ForwardBackward
    probe_every: 1
  unstuck:
    use: sparse_robot.methods.unstuck:Unstuck
