#include "plugins/python/hosted_games.h"

#include "base/json.h"
#include "games/conformance.h"
#include "games/registry.h"
#include "games/rule_options.h"
#include "games/worlds/temporal_game.h"
#include "plugins/loader.h"

namespace agon::python {
namespace {

absl::StatusOr<GameMaker> MakerOfGame(const Json& described, const Hosted& rules) {
  const std::vector<int> shape = described.at("shape");
  GameInfo info{.spec = described.at("name"),
                .rules_version = described.at("rules_version"),
                .num_actions = described.at("num_actions"),
                .move_cap = described.at("max_moves"),
                .rows = shape.at(0),
                .columns = shape.at(1),
                .planes = shape.at(2),
                .players = described.at("num_players"),
                .num_chance_actions = described.at("num_chance_actions"),
                .hidden_information = described.at("hidden_information")};
  if (const Json& payoffs = described.at("payoffs"); !payoffs.is_null()) {
    info.payoffs = Payoffs{payoffs.at(0), payoffs.at(1), described.at("zero_sum")};
  }
  for (const Json& place : described.at("action_places")) {
    info.action_places.push_back({.cell = place.at(0), .kind = place.at(1)});
  }
  AGON_RETURN_IF_ERROR(CheckSizes(info));
  const auto names = std::make_shared<const std::vector<std::string>>(
      described.at("action_names").get<std::vector<std::string>>());
  return [=](RuleOptions& options) -> absl::StatusOr<AnyGame> {
    AGON_RETURN_IF_ERROR(options.Finish().status());
    return MakeHostedGame(rules, info, names);
  };
}

absl::StatusOr<GameMaker> MakerOfWorld(const Json& described, const Hosted& rules) {
  WorldInfo info{.family = described.at("name"),
                 .rules_version = described.at("rules_version"),
                 .actions = described.at("action_names"),
                 .observation_size = described.at("observation_size"),
                 .horizon = described.at("horizon")};
  AGON_RETURN_IF_ERROR(
      Require(info.agents() >= 2 && info.agents() <= kMaxAgents,
              absl::StrCat("it has ", info.agents(), " agents, but needs 2 to ", kMaxAgents)));
  info.objectives.assign(info.agents(), kNoObjective);
  const std::pair<double, double> return_range = described.at("return_range");
  return [=](RuleOptions& options) -> absl::StatusOr<AnyGame> {
    AGON_RETURN_IF_ERROR(options.Finish().status());
    return MakeHostedWorld(rules, info, return_range);
  };
}

absl::Status RegisterEach(const Json& description, const std::shared_ptr<Host>& host, bool yields) {
  AGON_RETURN_IF_ERROR(Require(description.at("protocol") == kHostProtocol,
                               "its Python has the package agon of another release"));
  for (int index = 0; const Json& game : description.at("games")) {
    const std::string name = game.at("name");
    AGON_RETURN_IF_ERROR(CheckGameName(name));
    const auto maker_of = game.at("simultaneous") == true ? MakerOfWorld : MakerOfGame;
    const absl::StatusOr<GameMaker> make = maker_of(game, {host, index++});
    if (!make.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(name, ": ", make.status().message()));
    }
    AGON_RETURN_IF_ERROR(RegisterGame(name, *make, yields));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RegisterHostedGames(const std::string& description, const std::shared_ptr<Host>& host,
                                 bool yields) {
  return CatchExceptions([&] { return RegisterEach(Json::parse(description), host, yields); });
}

}  // namespace agon::python
