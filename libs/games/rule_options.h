#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "agon/plugin.h"
#include "base/status.h"

namespace agon {

// A game's name and options, as in "connect_four(rows=5,columns=6)". The game's factory reads
// each option that it knows, and then calls Finish.
class RuleOptions final : public GameOptions {
 public:
  static absl::StatusOr<RuleOptions> Parse(std::string_view spec);

  const std::string& game() const { return game_; }

  int Integer(const std::string& name, int fallback, int min, int max) override;
  float Halves(const std::string& name, float fallback, int min, int max) override;
  std::string Spec() const override;

  // Integer, for an option that the spec leaves out at its default.
  int QuietInteger(const std::string& name, int fallback, int min, int max);

  // The spec, or an error for a bad or unread option.
  absl::StatusOr<std::string> Finish() const;

 private:
  // `kind` names the numbers that are multiples of `step`.
  double Multiple(const std::string& name, double fallback, int min, int max, double step,
                  std::string_view kind);

  std::string game_;
  std::map<std::string, std::string> unread_;
  std::vector<std::string> known_;
  std::vector<std::string> settings_;
  absl::Status error_;
};

}  // namespace agon
