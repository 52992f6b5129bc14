# Single-life baseline: the prior run's policy, with the others' noise.
include: _single-life
objectives:
  task: {is_frozen: true}
