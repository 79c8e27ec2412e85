#include "store/game_table.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/random.h"

namespace agon {
namespace {

constexpr int kMaxPageGames = 1000;
constexpr size_t kMaxPageBytes = 2 << 20;
constexpr size_t kMaxLabelBytes = 128;
constexpr uint32_t kKeysPerPruneWrite = 20'000;
constexpr int64_t kMaxGameId = int64_t{1} << 62;

std::string GamePrefix(int trial) { return "game/" + KeyNumber(trial); }
std::string IndexPrefix(int trial) { return "index/" + KeyNumber(trial); }

// An index key is one of these, and then a game's id. The most selective come first. `fields` is a
// record or a query.
template <typename Fields>
std::array<std::string, 4> IndexPrefixes(int trial, const Fields& fields) {
  const auto prefix = [&](std::string_view index, std::string_view value) {
    return absl::StrCat(IndexPrefix(trial), index, value.size(), ":", value);
  };
  return {prefix("g", KeyNumber(fields.generation())), prefix("m", fields.model()),
          prefix("e", fields.end_reason()), prefix("o", fields.outcome())};
}

bool AllFinite(const google::protobuf::RepeatedField<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

absl::Status Validate(const v1::GameRecord& game) {
  const auto finite = [](const v1::SearchStatistics& search) {
    return std::isfinite(search.value()) && AllFinite(search.policy());
  };
  if (!AllFinite(game.returns()) || !AllFinite(game.scores()) ||
      !std::ranges::all_of(game.searches(), finite)) {
    return absl::InvalidArgumentError(
        absl::StrCat("game ", game.id(), " holds a number that is not finite"));
  }
  if (std::max({game.model().size(), game.outcome().size(), game.end_reason().size()}) >
      kMaxLabelBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("game ", game.id(), " has a label of over ", kMaxLabelBytes, " bytes"));
  }
  return absl::OkStatus();
}

bool Matches(const v1::ListGamesRequest& query, const v1::GameRecord& game) {
  return (!game.lost() || query.with_lost()) &&
         (!query.has_generation() || query.generation() == game.generation()) &&
         (!query.has_model() || query.model() == game.model()) &&
         (!query.has_end_reason() || query.end_reason() == game.end_reason()) &&
         (!query.has_outcome() || query.outcome() == game.outcome());
}

// The prefix of the index that serves a query; empty if it has no filter.
std::string ChooseIndex(const v1::ListGamesRequest& query) {
  const std::array given = {query.has_generation(), query.has_model(), query.has_end_reason(),
                            query.has_outcome()};
  const size_t first = std::ranges::find(given, true) - given.begin();
  return first == given.size() ? "" : IndexPrefixes(query.trial(), query)[first];
}

}  // namespace

absl::Status GameTable::Add(int trial,
                            const google::protobuf::RepeatedPtrField<v1::GameRecord>& games,
                            WriteBatch& batch) const {
  if (games.empty()) return absl::OkStatus();
  const int64_t first = games[0].id();
  int64_t end = first;
  for (const v1::GameRecord& game : games) {
    if (game.id() < 0 || game.id() > kMaxGameId || game.id() != end++) {
      return absl::InvalidArgumentError("a task's games must have consecutive ids from 0 up");
    }
    AGON_RETURN_IF_ERROR(Validate(game));
    const std::string id = KeyNumber(game.id());
    batch.Put(GamePrefix(trial) + id, game.SerializeAsString());
    for (const std::string& prefix : IndexPrefixes(trial, game)) batch.Put(prefix + id, "");
  }
  return ForEach(trial, first, end, [](const v1::GameRecord& game) {
    return absl::AlreadyExistsError(absl::StrCat("game ", game.id(), " belongs to another task"));
  });
}

absl::Status GameTable::Remove(int trial, int64_t first, int64_t end, WriteBatch& batch) const {
  return ForEach(trial, first, end, [&](const v1::GameRecord& game) {
    const std::string id = KeyNumber(game.id());
    batch.Delete(GamePrefix(trial) + id);
    for (const std::string& prefix : IndexPrefixes(trial, game)) batch.Delete(prefix + id);
    return absl::OkStatus();
  });
}

void GameTable::RemoveBefore(int trial, int64_t end, WriteBatch& batch) {
  batch.DeleteRange(GamePrefix(trial), GamePrefix(trial) + KeyNumber(end));
}

absl::Status GameTable::ReclaimBefore(int trial, int64_t end,
                                      const std::function<absl::Status(WriteBatch&)>& write) const {
  AGON_RETURN_IF_ERROR(db_.DropTables(GamePrefix(trial), GamePrefix(trial) + KeyNumber(end)));
  WriteBatch batch;
  const auto unindex = [&](std::string_view key, auto /*value*/) -> absl::StatusOr<bool> {
    if (TrailingNumber(key) < end) batch.Delete(key);
    if (batch.Count() < kKeysPerPruneWrite) return true;
    AGON_RETURN_IF_ERROR(write(batch));
    batch.Clear();
    return true;
  };
  AGON_RETURN_IF_ERROR(db_.Scan(IndexPrefix(trial), "", unindex));
  return write(batch);
}

absl::StatusOr<bool> GameTable::Salvage(int trial, int64_t id,
                                        const Database::Visitor& visit) const {
  const std::string key = GamePrefix(trial) + KeyNumber(id);
  const absl::StatusOr<std::string> stored = db_.Get(key);
  if (!absl::IsDataLoss(stored.status()) && !absl::IsNotFound(stored.status()))
    AGON_RETURN_IF_ERROR(stored.status());
  v1::GameRecord game;
  if (!stored.ok() || !game.ParseFromString(*stored) || game.id() != id || !Validate(game).ok()) {
    game.Clear();
    game.set_id(id);
    game.set_lost(true);
  }
  AGON_RETURN_IF_ERROR(visit(key, game.SerializeAsString()).status());
  for (const std::string& prefix : IndexPrefixes(trial, game)) {
    AGON_RETURN_IF_ERROR(visit(prefix + KeyNumber(id), "").status());
  }
  return !game.lost();
}

absl::StatusOr<v1::ListGamesResponse> GameTable::List(const v1::ListGamesRequest& request) const {
  const std::string games = GamePrefix(request.trial());
  const std::string index = ChooseIndex(request);
  int allowance =
      request.page_size() > 0 ? std::min(request.page_size(), kMaxPageGames) : kMaxPageGames;
  size_t bytes = 0;
  v1::ListGamesResponse page;
  const auto visit = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    const int64_t id = TrailingNumber(key);
    if (request.has_end_id() && id >= request.end_id()) return false;
    if (allowance-- == 0 || bytes > kMaxPageBytes) {
      page.set_next_id(id);
      return false;
    }
    absl::StatusOr<std::string> indexed;
    if (!index.empty()) {
      indexed = db_.Get(games + KeyNumber(id));
      if (absl::IsNotFound(indexed.status())) return true;  // Pruned since the scan began.
      if (!indexed.ok()) return indexed.status();
      value = *indexed;
    }
    bytes += value.size();
    v1::GameRecord game;
    AGON_RETURN_IF_ERROR(db_.Parse(value, game));
    if (Matches(request, game)) *page.add_games() = std::move(game);
    return true;
  };
  AGON_RETURN_IF_ERROR(db_.Scan(index.empty() ? games : index,
                                KeyNumber(std::max<int64_t>(0, request.first_id())), visit));
  return page;
}

absl::Status GameTable::Check(int trial, int64_t first, int64_t end) const {
  const auto missing = [](int64_t id) {
    return absl::DataLossError(absl::StrCat("game ", id, " is missing"));
  };
  // The keys that the records call for, less those that are there, in constant memory.
  uint64_t balance = 0;
  int64_t next = first;
  AGON_RETURN_IF_ERROR(ForEach(trial, 0, end, [&](const v1::GameRecord& game) {
    if (game.id() < next) {
      return absl::DataLossError(absl::StrCat("game ", game.id(), " is out of place"));
    }
    if (game.id() > next) return missing(next);
    ++next;
    for (const std::string& prefix : IndexPrefixes(trial, game)) {
      balance += DeriveSeed(0, prefix + KeyNumber(game.id()));
    }
    return Validate(game);
  }));
  if (next < end) return missing(next);
  AGON_RETURN_IF_ERROR(db_.Scan(IndexPrefix(trial), "", [&](std::string_view key, auto /*value*/) {
    if (const int64_t id = TrailingNumber(key); id >= first && id < end)
      balance -= DeriveSeed(0, key);
    return true;
  }));
  return balance == 0 ? absl::OkStatus()
                      : absl::DataLossError("the indexes disagree with the game records");
}

absl::Status GameTable::ForEach(
    int trial, int64_t first, int64_t end,
    const std::function<absl::Status(const v1::GameRecord&)>& visit) const {
  v1::GameRecord game;
  return db_.Scan(GamePrefix(trial), KeyNumber(first),
                  [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
                    if (TrailingNumber(key) >= end) return false;
                    AGON_RETURN_IF_ERROR(db_.Parse(value, game));
                    AGON_RETURN_IF_ERROR(visit(game));
                    return true;
                  });
}

}  // namespace agon
