# Agon derives the other keys from the game, and `agon check` shows them. A larger game needs more
# generations.
alphazero:
  game: "my_game"
  generations: 10
