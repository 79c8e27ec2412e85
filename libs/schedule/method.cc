#include "schedule/method.h"

#include <set>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "devices/device_names.h"
#include "solvers/tabular_game.h"

namespace agon {

namespace {

std::vector<ConfigFault> NewFaults(const Method& method, const v1::Config& config,
                                   const v1::Config* stored) {
  std::vector<ConfigFault> faults = method.FaultsOfNewRun(config);
  if (faults.empty() || stored == nullptr || MethodName(*stored) != MethodName(config))
    return faults;
  for (const ConfigFault& old : method.FaultsOfNewRun(*stored)) std::erase(faults, old);
  return faults;
}

}  // namespace

absl::StatusOr<std::unique_ptr<TabularGame>> Method::Enumerate(const v1::Config& /*config*/,
                                                               std::string_view /*packed*/) const {
  return absl::ResourceExhaustedError("the game has far too many states to list");
}

absl::StatusOr<const Method*> Methods::For(const v1::Config& config) const {
  const auto found = methods_.find(MethodName(config));
  if (found != methods_.end()) return found->second;
  return absl::FailedPreconditionError("this build does not have the run's method; upgrade Agon");
}

absl::StatusOr<const Method*> Methods::For(const v1::RunRecord& run) const {
  AGON_ASSIGN_OR_RETURN(const Method* method, For(run.config()));
  AGON_ASSIGN_OR_RETURN(const std::string rules, method->Rules(run.config()));
  if (rules == run.rules()) return method;
  return absl::FailedPreconditionError(absl::StrCat("the run was made with the rules ", run.rules(),
                                                    ", but this build has ", rules,
                                                    ", which is another version of them"));
}

const Method* Methods::Named(const std::string& name) const {
  const auto found = methods_.find(name);
  return found == methods_.end() ? nullptr : found->second;
}

std::vector<std::string> Methods::KnownRules() const {
  std::set<std::string> all;
  for (const auto& [name, method] : methods_) {
    std::ranges::move(method->KnownRules(), std::inserter(all, all.end()));
  }
  return {all.begin(), all.end()};
}

std::vector<std::string> Methods::ModelParts() const {
  std::vector<std::string> all;
  for (const auto& [name, method] : methods_)
    std::ranges::move(method->ModelParts(), std::back_inserter(all));
  return all;
}

absl::StatusOr<std::shared_ptr<const TrainedModel>> Methods::LoadLoneModel(
    std::string_view checkpoint, const std::string& game) const {
  for (const auto& [name, method] : methods_) {
    AGON_ASSIGN_OR_RETURN(auto model, method->LoadLoneModel(checkpoint, game));
    if (model != nullptr) return model;
  }
  return nullptr;
}

std::vector<std::string> Methods::Fitting(const Traits& game) const {
  std::vector<std::string> names;
  for (const auto& [name, method] : methods_) {
    if (method->MissingTrait(game).empty()) names.push_back(name);
  }
  return names;
}

std::optional<ConfigFault> Methods::TraitFault(const Method& method,
                                               const v1::Config& config) const {
  const std::optional<Traits> traits = method.TraitsOfGame(config);
  if (!traits || method.MissingTrait(*traits).empty()) return std::nullopt;
  const std::vector<std::string> fitting = Fitting(*traits);
  const std::string advice =
      fitting.empty() ? "no other method fits it either"
                      : absl::StrCat("train it in the section ", absl::StrJoin(fitting, " or "));
  return ConfigFault{MethodName(config) + ".game",
                     absl::StrCat("cannot be used: ", MethodName(config), " needs ",
                                  method.MissingTrait(*traits), "; ", advice)};
}

absl::StatusOr<v1::Config> Methods::Resolve(ConfigBuilder builder, const v1::Config* stored,
                                            GameTrial trial) const {
  return std::move(builder).Finish([&](const v1::Config& config) {
    const absl::StatusOr<const Method*> method = For(config);
    std::vector<ConfigFault> faults;
    if (!method.ok()) {
      faults = {{MethodName(config), "is not in this build"}};
    } else if (const std::optional<ConfigFault> fault = TraitFault(**method, config)) {
      faults = {*fault};
    } else {
      faults = (*method)->Validate(config);
    }
    if (faults.empty() && trial == GameTrial::kPlay) faults = (*method)->TryGame(config);
    if (faults.empty()) faults = NewFaults(**method, config, stored);
    if (!IsDeviceName(config.device())) {
      faults.push_back(
          {"device", "must be auto, cpu, cuda or cuda:N, not " + Quote(config.device())});
    }
    return faults;
  });
}

absl::StatusOr<v1::Config> Methods::ResolveNew(ConfigBuilder builder,
                                               std::string_view initial_model) const {
  AGON_ASSIGN_OR_RETURN(const v1::Config plain, Resolve(builder));
  AGON_ASSIGN_OR_RETURN(const Method* method, For(plain));
  method->DeriveDefaults(plain, initial_model, builder.draft());
  return Resolve(std::move(builder), /*stored=*/nullptr, GameTrial::kSkip);
}

}  // namespace agon
