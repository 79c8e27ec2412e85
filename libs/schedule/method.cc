#include "schedule/method.h"

#include "base/text.h"
#include "devices/device_names.h"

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
                                                    ", but this build has ", rules));
}

std::vector<std::string> Methods::KnownRules() const {
  std::vector<std::string> all;
  for (const auto& [name, method] : methods_) {
    std::ranges::move(method->KnownRules(), std::back_inserter(all));
  }
  return all;
}

absl::StatusOr<v1::Config> Methods::Resolve(ConfigBuilder builder, const v1::Config* stored) const {
  return std::move(builder).Finish([&](const v1::Config& config) {
    const absl::StatusOr<const Method*> method = For(config);
    std::vector<ConfigFault> faults =
        method.ok() ? (*method)->Validate(config)
                    : std::vector<ConfigFault>{{MethodName(config), "is not in this build"}};
    if (faults.empty()) faults = NewFaults(**method, config, stored);
    if (!IsDeviceName(config.device())) {
      faults.push_back(
          {"device", "must be auto, cpu, cuda or cuda:N, not " + Quote(config.device())});
    }
    return faults;
  });
}

}  // namespace agon
