# Every benchmark row. `train` holds settings for `sparse-robot train`; `peer` holds arguments for peers.py.
# Settings were chosen on seeds from 100 up. The rows use seeds from 0.
forward-backward:
  seeds: 10
  train: &relocate {task: relocate, method: forward-backward, steps: 12000, demos: 5, demo_spread: 0.2}
medal:
  seeds: 10
  train: {<<: *relocate, method: medal}
cloning:
  seeds: 10
  train: {<<: *relocate, method: cloning, steps: 0}
episodic:
  seeds: 5
  train: {<<: *relocate, method: episodic}
naive:
  seeds: 5
  train: {<<: *relocate, method: naive}
lerobot-sac:
  seeds: 10
  peer: &peer
    peer: lerobot
    task: relocate
    steps: 12000
    demos: 10
    demo_spread: 0.2
    options:
      temperature_init: 0.01
      discount: 0.97
      use_backup_entropy: false
      # With these it learns far sooner than with its defaults, and for less CPU time.
      batch_size: 128
      actor_lr: 0.001
      critic_lr: 0.001
      critic_target_update_weight: 0.05
sb3-sac:
  seeds: 10
  peer:
    <<: *peer
    peer: sb3
    options: {ent_coef: auto_0.01, gamma: 0.97, n_steps: 3, batch_size: 128, learning_rate: 0.001, tau: 0.05}
tabletop:
  seeds: 5
  train: {task: tabletop, method: forward-backward, steps: 40000, demos: EARL, evaluation.every_steps: 1000}
push:
  seeds: 5
  train: {task: push, method: forward-backward, steps: 12000, demos: 5}
