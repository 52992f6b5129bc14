# One policy does the task and undoes it, in turn.
include: _learner
parts:
  forward_backward:
    use: sparse_robot.methods.forward_backward:ForwardBackward
  unstuck:
    use: sparse_robot.methods.unstuck:Unstuck
