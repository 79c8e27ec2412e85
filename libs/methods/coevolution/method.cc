#include "schedule/method.h"

#include "methods/coevolution/bundle.h"
#include "methods/coevolution/episode_records.h"
#include "methods/coevolution/plan.h"
#include "methods/coevolution/report_script.h"
#include "methods/coevolution/trained_model.h"
#include "methods/method_list.h"
#include "methods/nashconv/retry_plan.h"

namespace agon::coevolution {
namespace {

class Coevolution final : public Method {
 public:
  const Plan& plan() const override { return plan_; }
  std::string_view unit() const override { return "generations"; }
  ReportSection report_section() const override {
    return {.script = kReportScript, .result_fields = {"champion_matrix"}};
  }

  bool GainsFromGpu() const override { return false; }

  std::vector<ConfigFault> Validate(const v1::Config& config) const override {
    if (config.nashconv().has_every()) return {{"nashconv.every", "is not for coevolution"}};
    return FindFaults(config);
  }

  std::vector<ConfigFault> FaultsOfNewRun(const v1::Config& config) const override {
    return FindLayoutFaults(config.coevolution());
  }

  absl::StatusOr<std::string> Rules(const v1::Config& /*config*/) const override {
    return KnownRules()[0];
  }

  std::vector<std::string> KnownRules() const override {
    return {absl::StrCat(kPredatorPreyGame, "/", predator_prey::kRulesVersion)};
  }

  absl::Status CheckModel(const v1::Config& config, std::string_view bytes) const override {
    AGON_ASSIGN_OR_RETURN(const BrainFile file, BrainFile::Parse(bytes));
    return CheckFits(config.coevolution(), file);
  }

  absl::StatusOr<std::shared_ptr<const TrainedModel>> LoadModel(
      const v1::Config& config, std::string_view bytes,
      std::string_view /*packed*/) const override {
    AGON_ASSIGN_OR_RETURN(BrainFile file, BrainFile::Parse(bytes));
    return AsTrainedModel(config.coevolution(), std::move(file));
  }

  std::vector<std::string> ModelParts() const override {
    return {std::string(NameOf(kPrey)), std::string(NameOf(kPredator))};
  }

  absl::StatusOr<std::string> PackFiles(const v1::Config& config) const override {
    if (!config.coevolution().has_bundle()) return "";
    AGON_ASSIGN_OR_RETURN(const v1::Bundle bundle, ReadBundle(config.coevolution().bundle()));
    AGON_RETURN_IF_ERROR(CheckServes(bundle, config));
    return bundle.SerializeAsString();
  }

  absl::Status CheckFiles(const v1::Config& config, std::string_view packed) const override {
    if (!config.coevolution().has_bundle()) return Method::CheckFiles(config, packed);
    AGON_ASSIGN_OR_RETURN(const v1::Bundle bundle, UnpackBundle(packed));
    return CheckServes(bundle, config);
  }

  absl::StatusOr<GameReader> MakeGameReader(const v1::Config& config) const override {
    return [rules = RulesOf(config.coevolution().world())](const v1::GameRecord& record,
                                                           bool with_boards) {
      return DescribeRecord(rules, record, with_boards);
    };
  }

 private:
  CoevolutionPlan training_;
  nashconv::RetryPlan plan_{training_};
};

}  // namespace

const Method& GetMethod() {
  static const Coevolution kMethod;
  return kMethod;
}

}  // namespace agon::coevolution
