// The planes that a game works out for the network, against plain ways to find them.

#include <set>

#include "base/random.h"
#include "games/moves.h"
#include "games/registry.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

class Planes {
 public:
  Planes(const Game& game, const State& state)
      : info_(game.info()), values_(info_.encoding_size()) {
    state.Encode(values_);
  }

  // False off the board.
  bool At(int row, int column, int plane) const {
    return Holds(row, column) &&
           values_[(row * info_.columns + column) * info_.planes + plane] != 0;
  }
  bool Empty(int row, int column) const {
    return Holds(row, column) && !At(row, column, 0) && !At(row, column, 1);
  }

 private:
  bool Holds(int row, int column) const {
    return row >= 0 && row < info_.rows && column >= 0 && column < info_.columns;
  }

  const GameInfo& info_;
  std::vector<uint8_t> values_;
};

// Visits each cell of each position of some random games.
void ForEachCell(std::string_view spec, int games,
                 const std::function<void(const Planes&, Player, int, int)>& visit) {
  const auto game = LoadGame(spec).value();
  const int columns = game->info().columns;
  Rng rng(1);
  for (int i = 0; i < games; ++i) {
    for (auto state = game->NewState(); !state->outcome(); state->Play(state->RandomAction(rng))) {
      const Planes planes(*game, *state);
      for (int cell = 0; cell < game->info().rows * columns; ++cell) {
        visit(planes, state->mover(), cell / columns, cell % columns);
      }
      ASSERT_FALSE(testing::Test::HasFailure()) << spec << '\n' << state->ToString();
    }
  }
}

bool MakesFour(const Planes& planes, int row, int column, int side) {
  for (const auto& [up, right] : {std::pair(0, 1), {1, 0}, {1, 1}, {1, -1}}) {
    int others = 0;
    for (const int way : {1, -1}) {
      for (int i = way; planes.At(row + i * up, column + i * right, side); i += way) ++others;
    }
    if (others >= 3) return true;
  }
  return false;
}

TEST(Encoding, ConnectFourShowsEachSidesRowsAndThreats) {
  int threats = 0;
  for (const char* spec : {"connect_four", "connect_four(rows=7,columns=8)"}) {
    ForEachCell(spec, 30, [&](const Planes& planes, Player mover, int row, int column) {
      for (const int side : {0, 1}) {
        const bool threat = planes.Empty(row, column) && MakesFour(planes, row, column, side);
        EXPECT_EQ(planes.At(row, column, 2 + side), row % 2 == (mover + side) % 2);
        EXPECT_EQ(planes.At(row, column, 4 + side), threat);
        threats += threat ? 1 : 0;
      }
    });
  }
  EXPECT_GT(threats, 100);
}

// 0 for an empty point.
int Liberties(const Planes& planes, int row, int column) {
  if (planes.Empty(row, column)) return 0;
  const int side = planes.At(row, column, 0) ? 0 : 1;
  std::set<std::pair<int, int>> seen;
  int liberties = 0;
  for (std::vector<std::pair<int, int>> open = {{row, column}}; !open.empty();) {
    const auto [r, c] = open.back();
    open.pop_back();
    if (!seen.emplace(r, c).second) continue;
    liberties += planes.Empty(r, c) ? 1 : 0;
    if (planes.At(r, c, side))
      open.insert(open.end(), {{r - 1, c}, {r + 1, c}, {r, c - 1}, {r, c + 1}});
  }
  return liberties;
}

TEST(Encoding, GoShowsTheChainsWithOneLibertyAndWithTwo) {
  std::map<int, int> counts;
  for (const char* spec : {"go(size=5)", "go(size=8)", "go(size=11)"}) {
    ForEachCell(spec, 2, [&](const Planes& planes, Player /*mover*/, int row, int column) {
      const int liberties = Liberties(planes, row, column);
      EXPECT_EQ(planes.At(row, column, 6), liberties == 1);
      EXPECT_EQ(planes.At(row, column, 7), liberties == 2);
      ++counts[liberties];
    });
  }
  EXPECT_GT(std::min(counts[1], counts[2]), 100);
}

TEST(Encoding, BreakthroughLooksTheSameFromEitherSide) {
  const auto game = LoadGame("breakthrough").value();
  const Planes first(*game, *ReplayMoves(*game, "a2a3 a7a6").value());
  // The second player's own rank 2 is rank 7.
  const Planes second(*game, *ReplayMoves(*game, "a2a3 a7a6 h2h3").value());
  for (int row = 0; row < 8; ++row) {
    for (int column = 0; column < 8; ++column) {
      const bool moved = column == 7 && (row == 5 || row == 6);
      EXPECT_EQ(second.At(row, column, 0), first.At(row, column, 0));
      EXPECT_EQ(second.At(row, column, 1) != first.At(row, column, 1), moved);
    }
  }
}

}  // namespace
}  // namespace agon
