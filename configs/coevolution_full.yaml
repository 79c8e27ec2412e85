# The full campaign: eight seeds, each from its own anchor, and then their controls.
seed: 42
num_runs: 8
checkpoint_every: 0

calculate_conv: true
calculate_conv_quick: true
nashconv: {episodes: 500}

coevolution:
  k_per_block: 4
  generation_pairs: 10
  bundle: bundles/prey
  controls: true
  matrix_episodes: 200
  # Half of the episodes have a damage radius of 1.
  world: {widest_damage_radius: 1}
  probe: {every: 20, episodes: 50}
  hall_of_fame: {size: 10}
  # Learning does nearly all the work. A larger population only repeats it, and longer steps undo it.
  prey:
    population: 2
    sigma: 0.001
    learn_episodes: 500
    episodes: 25
    learning_rate: 0.002
    least_learning_rate: 0.0002
    warmup_episodes: 0
    decay_episodes: 20000
    entropy_weight: 0.01
    final_entropy_weight: 0.01
  predator:
    brain: tracking
    population: 2
    sigma: 0.001
    learn_episodes: 100
    episodes: 5
    minibatches: 4
    learning_rate: 0.002
    least_learning_rate: 0.0002
    decay_episodes: 4000
    entropy_weight: 0.01
  ppo: {whole_episodes: true, rollout_steps: 1024, epochs: 1, gamma: 0.98, gae_lambda: 0.9}
  # Prey care more for their health than for the next food, and predators are paid for kills alone.
  rewards: {approach: 0.1, first_visit: 0, damage: -2, predator_near: 0, predator_step: 0}
