// SGF files, and the places of actions.

#include "agon/rng.h"
#include "games/action_places.h"
#include "games/board/sgf.h"
#include "games/board/sgf_reader.h"
#include "games/moves.h"
#include "games/registry.h"
#include "tests/support/matchers.h"

namespace agon {
namespace {

std::vector<Action> ActionsIn(const SgfGame& game) {
  std::vector<Action> actions(game.steps.size());
  std::ranges::transform(game.steps, actions.begin(), &SgfGame::Step::action);
  return actions;
}

TEST(SgfReader, ReadsBackWhatIsWrittenAndSurvivesAnyCut) {
  Rng rng(1);
  for (const char* name : {"go(size=2)", "go(size=9,komi=-3.5)", "go(size=19)"}) {
    const auto game = LoadGame(name).value();
    std::vector<Action> actions;
    for (const auto state = game->NewState(); !state->outcome(); state->Play(actions.back())) {
      actions.push_back(state->RandomAction(rng));
    }
    const std::string text = ToSgf(*game, actions, "a ]( name\\").value();
    const auto read = ReadSgf(absl::StrCat(text, "\n", text));
    ASSERT_THAT(read, SizeIs(2));
    EXPECT_EQ(ActionsIn(read[1].value()), actions);
    EXPECT_EQ(read[1]->komi, game->NewState()->Scores()[1]);
    for (int cut = 0; cut < 50; ++cut) {
      EXPECT_THAT(ReadSgf(text.substr(0, 2 + rng.Below(text.size() - 2))),
                  ElementsAre(IsRefused("cut short")));
    }
  }
}

TEST(SgfReader, FollowsTheMainLineOfFilesAsPeopleHaveThem) {
  const auto read = ReadSgf(
      "Saved (by mail)\n( ;AddBlack[aa:ba]\n SiZe[ 3 ]KM[6,5]C[(;B[bb\\]) :)]\n"
      ";W [cc] (;B[tt] (;W[]) (;W[bb])) (;B[ac]))");
  ASSERT_THAT(read, SizeIs(1));
  EXPECT_THAT(ActionsIn(read[0].value()), ElementsAre(6, 7, 2, 9, 9));
  EXPECT_EQ(read[0]->komi, 6.5);
}

TEST(SgfReader, NamesWhatIsWrongAndGoesOnToTheNextGame) {
  EXPECT_THAT(
      ReadSgf("(;SZ[9];B[zz])(;GM[2])(;SZ[9:7])(;KM[nan])(;SZ[9])" + std::string(1'000'000, '(')),
      ElementsAre(IsRefused("B[zz]"), IsRefused("not a game of Go"), IsRefused("SZ[9:7]"),
                  IsRefused("KM"), Fails(Code::kOk, "")));
}

// The same game, less what it says of its actions' places.
class Undeclared final : public Game {
 public:
  explicit Undeclared(const Game& inner) : Game(WithoutPlaces(inner.info())), inner_(inner) {}

  std::unique_ptr<State> NewState() const override { return inner_.NewState(); }
  std::string ActionName(Action action) const override { return inner_.ActionName(action); }

 private:
  static GameInfo WithoutPlaces(GameInfo info) {
    info.action_places.clear();
    return info;
  }

  const Game& inner_;
};

TEST(ActionPlaces, AreFoundExactlyWhereActionsFillTheirCells) {
  for (const auto& [name, found] : {std::pair("go", true),
                                    {"othello", true},
                                    {"hex", true},
                                    {"tic_tac_toe", true},
                                    {"connect_four", false},
                                    {"breakthrough", false},
                                    {"pig", false}}) {
    const auto game = LoadGame(name).value();
    EXPECT_EQ(!FindActionPlaces(Undeclared(*game)).empty(), found) << name;
  }
}

TEST(ActionPlaces, InBreakthroughAreTheMoversOwnPiecesAsItSeesThem) {
  const auto game = LoadGame("breakthrough").value();
  const GameInfo& info = game->info();
  std::vector<uint8_t> encoding(info.encoding_size());
  std::vector<Action> legal;
  Rng rng(1);
  for (const auto state = game->NewState(); !state->outcome();
       state->Play(state->RandomAction(rng))) {
    state->Encode(encoding);
    state->LegalActions(legal);
    for (const Action action : legal)
      EXPECT_EQ(encoding[size_t{1} * info.action_places[action].cell * info.planes], 1);
  }
}

}  // namespace
}  // namespace agon
