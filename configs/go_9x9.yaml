# Go on 9x9, with a komi of 7.5, in about three minutes on two cores.
seed: 42

alphazero:
  game: go(suicide=0)
  generations: 200
  self_play: {initial_games: 32, games: 48}
  training: {window_generations: 100}
  evaluation: {opponents: [random]}
