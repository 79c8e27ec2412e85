#include "solvers/policy_file.h"

#include <fcntl.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>

#include "absl/cleanup/cleanup.h"
#include "base/json.h"
#include "base/random.h"
#include "base/text.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "rapidjson/encodedstream.h"
#include "rapidjson/error/en.h"
#include "rapidjson/filereadstream.h"
#include "rapidjson/reader.h"

namespace agon {
namespace {

constexpr int kFormatVersion = 1;
constexpr size_t kChunkBytes = 1 << 16;
// Enough for probabilities that were written with six decimals, or computed as floats.
constexpr double kMostRoundingOfASum = 1e-5;

// Takes the file's events from RapidJSON, which fixes the names of these functions. Containers are
// at these depths: the file 1, the list of players 2, a player 3, and a decision's probabilities 4.
class TableReader : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TableReader> {
 public:
  // Without a game, it reads only as far as the game's name.
  explicit TableReader(const TabularGame* game) : game_(game) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): RapidJSON calls them statically.
  bool StartObject() {
    return Open(depth_ == 0 || depth_ == 2) && (!in_policy(3) || BeginPlayer());
  }
  bool EndObject(unsigned /*size*/) { return Close(!in_policy(3) || CheckNoneIsMissing()); }
  bool StartArray() { return Open(depth_ == 1 || depth_ == 3); }
  bool EndArray(unsigned /*size*/) { return Close(!in_policy(4) || EndDecision()); }

  bool Key(const char* text, unsigned length, bool /*copy*/) {
    if (depth_ == 1) field_.assign(text, length);
    if (!in_policy(3)) return true;
    key_.assign(text, length);
    probabilities_.clear();
    return true;
  }

  bool String(const char* text, unsigned length, bool /*copy*/) {
    if (depth_ != 1 || field_ != "game") return Default();
    game_name_.assign(text, length);
    return game_ != nullptr;
  }

  bool Double(double number) {
    if (in_policy(4)) {
      probabilities_.push_back(number);
    } else if (depth_ == 1 && field_ == "format_version") {
      has_version_ = true;
      if (number == kFormatVersion) return true;
      return Fail(absl::StrCat("its format_version is ", number, ", but this build reads ",
                               kFormatVersion));
    }
    return in_policy(4) || Default();
  }
  bool Int(int number) { return Double(number); }
  bool Uint(unsigned number) { return Double(number); }

  // Any other value, which only a field that is not read may hold.
  bool Default() { return ignoring() || Misshapen(); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  const absl::Status& fault() const { return fault_; }
  const std::string& game_name() const { return game_name_; }

  absl::StatusOr<PolicyTable> Finish() && {
    if (!has_version_) return absl::InvalidArgumentError("it has no format_version");
    if (std::ssize(table_) == game_->players()) return std::move(table_);
    return absl::InvalidArgumentError(absl::StrCat(
        "its policy has ", table_.size(), " players, but the game has ", game_->players()));
  }

 private:
  static constexpr double kUnread = -1;

  bool ignoring() const { return depth_ > 0 && (game_ == nullptr || field_ != "policy"); }
  bool in_policy(int depth) const { return depth_ == depth && !ignoring(); }
  Player player() const { return static_cast<Player>(table_.size()) - 1; }

  bool Open(bool belongs_here) {
    if (!belongs_here && !ignoring()) return Misshapen();
    ++depth_;
    return true;
  }

  bool Close(bool sound) {
    --depth_;
    return sound;
  }

  bool Fail(std::string_view message) {
    fault_ = absl::InvalidArgumentError(message);
    return false;
  }

  bool FailAt(std::string_view key, std::string_view message) {
    return Fail(
        absl::StrCat("policy[", player(), "]: information state ", Quote(key), " ", message));
  }

  bool Misshapen() {
    if (depth_ >= 3) return FailAt(key_, "needs a list of probabilities");
    return Fail(R"(a table is {"format_version": 1, "policy": [P0, P1, ...]}, with an object )"
                "for each player");
  }

  bool BeginPlayer() {
    if (std::ssize(table_) == game_->players()) {
      return Fail(absl::StrCat("its policy has more players than the game's ", game_->players()));
    }
    const int32_t slots = game_->SlotStarts(player() + 1).back();
    table_.emplace_back(slots, kUnread)[0] = 1;
    return true;
  }

  bool EndDecision() {
    const std::optional<SlotRange> range = game_->Find(player(), key_);
    if (!range) return FailAt(key_, "is not in the game");
    const auto slots = std::span(table_.back()).subspan(range->first, range->count);
    if (slots[0] != kUnread) return FailAt(key_, "is given twice");
    if (const absl::Status sound = CheckDistribution(probabilities_, slots.size()); !sound.ok()) {
      return FailAt(key_, sound.message());
    }
    std::ranges::copy(probabilities_, slots.begin());
    Normalize(slots);
    return true;
  }

  bool CheckNoneIsMissing() {
    const auto unread = std::ranges::find(table_.back(), kUnread);
    if (unread == table_.back().end()) return true;
    game_->ForEachDecision(player(), [&](const Decision& decision) {
      if (decision.first_slot == unread - table_.back().begin()) FailAt(decision.key, "is missing");
    });
    return false;
  }

  const TabularGame* game_;
  int depth_ = 0;
  std::string field_;  // Of the file's own object.
  std::string key_;
  std::vector<double> probabilities_;
  bool has_version_ = false;
  std::string game_name_;
  PolicyTable table_;
  absl::Status fault_;
};

absl::Status ParseFile(const Path& path, TableReader& reader) {
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return FileError(errno, path);
  const absl::Cleanup close = [&] { std::fclose(file); };
  std::string buffer(kChunkBytes, '\0');
  rapidjson::FileReadStream bytes(file, buffer.data(), buffer.size());
  constexpr unsigned kFlags = rapidjson::kParseIterativeFlag | rapidjson::kParseFullPrecisionFlag;
  rapidjson::ParseResult result;
  // A table may have gigabytes, and it takes twice as long to read through RapidJSON's decoder.
  if (buffer[0] == '{' && buffer[1] != '\0') {
    result = rapidjson::Reader().Parse<kFlags>(bytes, reader);
  } else {
    rapidjson::AutoUTFInputStream<unsigned, rapidjson::FileReadStream> text(bytes);
    result =
        rapidjson::GenericReader<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>().Parse<kFlags>(
            text, reader);
  }
  if (!result.IsError() || result.Code() == rapidjson::kParseErrorTermination) {
    return Annotate(reader.fault(), path.native());
  }
  return absl::InvalidArgumentError(absl::StrCat(path.native(), ": not JSON, at byte ",
                                                 result.Offset(), ": ",
                                                 rapidjson::GetParseError_En(result.Code())));
}

}  // namespace

absl::Status CheckDistribution(std::span<const double> probabilities, size_t actions) {
  if (probabilities.size() != actions) {
    return absl::InvalidArgumentError(absl::StrCat("has ", actions, " legal actions, but ",
                                                   probabilities.size(), " probabilities"));
  }
  if (std::ranges::min(probabilities) < 0)
    return absl::InvalidArgumentError("has a negative probability");
  const double sum = std::reduce(probabilities.begin(), probabilities.end());
  if (std::abs(sum - 1) <= kMostRoundingOfASum) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("has probabilities that sum to ", sum, ", not 1"));
}

absl::Status WritePolicy(const ChunkSink& sink, const TabularGame& game, std::string_view game_name,
                         const PolicyTable& policy) {
  absl::Status status;
  std::string text = absl::StrCat(R"({"format_version": )", kFormatVersion, R"(, "game": )",
                                  Dump(game_name), R"(, "policy": [)");
  for (Player player = 0; player < game.players(); ++player) {
    text += player == 0 ? "{" : ", {";
    std::string_view separator = "\n";
    game.ForEachDecision(player, [&](const Decision& decision) {
      if (!status.ok()) return;
      const auto slots =
          std::span(policy[player]).subspan(decision.first_slot, decision.legal.size());
      fmt::format_to(std::back_inserter(text), "{}{}: [{}]", std::exchange(separator, ",\n"),
                     Dump(decision.key), fmt::join(slots, ", "));
      if (text.size() < kChunkBytes) return;
      status = sink(text);
      text.clear();
    });
    text += "\n}";
  }
  return status.ok() ? sink(text + "]}\n") : status;
}

absl::Status WritePolicyFile(const Path& path, const TabularGame& game, std::string_view game_name,
                             const PolicyTable& policy) {
  const Path draft = absl::StrCat(path.native(), ".", UniqueId());
  const absl::Cleanup remove = [&] { RemoveAll(draft).IgnoreError(); };
  AGON_ASSIGN_OR_RETURN(const File file, File::Open(draft, O_WRONLY | O_CREAT | O_EXCL));
  AGON_RETURN_IF_ERROR(WritePolicy([&](std::string_view chunk) { return file.Write(chunk); }, game,
                                   game_name, policy));
  return Rename(draft, path);
}

absl::StatusOr<std::string> GameOfPolicyFile(const Path& path) {
  TableReader reader(nullptr);
  AGON_RETURN_IF_ERROR(ParseFile(path, reader));
  return reader.game_name();
}

absl::StatusOr<PolicyTable> ReadPolicyFile(const Path& path, const TabularGame& game) {
  TableReader reader(&game);
  AGON_RETURN_IF_ERROR(ParseFile(path, reader));
  return Annotate(std::move(reader).Finish(), path.native());
}

}  // namespace agon
