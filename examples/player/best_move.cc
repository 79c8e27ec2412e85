// Prints a trained player's move.
//
//   best_move CHECKPOINT MOVES [PLUGIN_DIR]

#include <agon/trained_player.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) {
    std::cerr << "usage: best_move CHECKPOINT MOVES [PLUGIN_DIR]\n";
    return 2;
  }
  try {
    if (argc == 4) agon::TrainedPlayer::LoadPlugins(argv[3]);
    agon::TrainedPlayer player(argv[1]);
    const std::unique_ptr<agon::State> position = player.Replay(argv[2]);
    const agon::TrainedPlayer::Choice choice = player.Think(*position, /*simulations=*/600);
    std::cout << position->ToString() << "move " << player.game().ActionName(choice.action)
              << ", value " << choice.value << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "best_move: " << error.what() << '\n';
    return 1;
  }
}
