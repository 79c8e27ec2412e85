#include "store/view_table.h"

#include <fcntl.h>

#include <algorithm>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_split.h"
#include "base/sha256.h"
#include "base/text.h"
#include "spdlog/spdlog.h"

namespace agon {
namespace {

constexpr const char* kHeadPrefix = "view/";
constexpr const char* kUnwrittenPrefix = "unwritten/";

std::string PiecePrefix(const std::string& path) { return absl::StrCat("piece/", path, ":"); }

// Each part of a path follows the rule for run ids, which keeps it inside the run's directory.
absl::Status CheckPath(const std::string& path) {
  const std::vector<std::string_view> parts = absl::StrSplit(path, '/');
  if (parts.size() > 8 || parts[0] == "store" || parts[0] == "artifacts" ||
      !std::ranges::all_of(parts, [](std::string_view part) { return CheckRunId(part).ok(); })) {
    return absl::InvalidArgumentError(absl::StrCat(Quote(path), " is not a path for a view"));
  }
  return absl::OkStatus();
}

void Extend(v1::ViewHead::Appended& appended, std::string_view bytes) {
  appended.set_size(appended.size() + bytes.size());
  appended.set_crc32c(
      static_cast<uint32_t>(absl::ExtendCrc32c(absl::crc32c_t{appended.crc32c()}, bytes)));
}

}  // namespace

absl::Status ViewTable::Load() {
  const auto path_in = [](std::string_view key) {
    return std::string(key.substr(key.find('/') + 1));
  };
  AGON_RETURN_IF_ERROR(db_.Scan(kUnwrittenPrefix, "", [&](std::string_view key, auto /*value*/) {
    unwritten_.insert(path_in(key));
    return true;
  }));
  return db_.Scan(kHeadPrefix, "",
                  [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
                    AGON_RETURN_IF_ERROR(CheckPath(path_in(key)));
                    v1::ViewHead& head = heads_[path_in(key)];
                    AGON_RETURN_IF_ERROR(db_.Parse(value, head));
                    if (!head.has_artifact() || Sha256::IsDigest(head.artifact())) return true;
                    return absl::DataLossError(absl::StrCat(folder_.path().string(),
                                                            " is damaged: ", path_in(key),
                                                            " links to ", Quote(head.artifact())));
                  });
}

absl::Status ViewTable::Commit(const ViewSteps& steps, WriteBatch& batch) {
  std::map<std::string, v1::ViewHead> changed;
  for (const v1::ViewStep& step : steps) {
    AGON_RETURN_IF_ERROR(CheckPath(step.path()));
    const auto [entry, first] =
        changed.emplace(step.path(), Find(step.path()).value_or(v1::ViewHead()));
    if (!first) return absl::InvalidArgumentError("a commit has two steps for " + step.path());
    AGON_RETURN_IF_ERROR(Plan(step, entry->second, batch));
    batch.Put(kHeadPrefix + step.path(), entry->second.SerializeAsString());
    batch.Put(kUnwrittenPrefix + step.path(), "");
  }
  AGON_RETURN_IF_ERROR(db_.Write(batch));

  const bool was_behind = behind();
  for (auto& [path, head] : changed) {
    heads_[path] = std::move(head);
    unwritten_.insert(path);
  }
  absl::Status status;
  if (was_behind) {
    status = Repair();
  } else {
    for (const v1::ViewStep& step : steps) status.Update(UpdateFile(step));
    if (status.ok()) status = MarkWritten();
  }
  if (!status.ok()) spdlog::warn("a view is out of date: {}", folder_.Reveal(status.message()));
  return absl::OkStatus();
}

absl::Status ViewTable::Repair() {
  absl::Status status;
  for (const auto& [path, head] : heads_) {
    const Path file = folder_.path() / path;
    if (FileMatches(path, head)) {
      if (head.has_artifact() && !artifacts_.Require(head.artifact()).ok()) {
        status.Update(LinkOrCopy(file, artifacts_.PathOf(head.artifact())));
      }
      continue;
    }
    if (head.has_content() && !unwritten_.contains(path) &&
        Rename(file, file.string() + ".edited").ok()) {
      spdlog::warn(
          "{0} is written by Agon, and edits to it have no effect; yours is now {0}.edited. "
          "To change a run, use resume --set",
          (folder_.name() / path).string());
    }
    const absl::Status rewritten = Rewrite(path);
    if (!rewritten.ok()) unwritten_.insert(path);
    status.Update(rewritten);
  }
  return status.ok() ? MarkWritten() : status;
}

void ViewTable::Check(std::vector<std::string>& problems) const {
  for (const auto& [path, head] : heads_) {
    if (!unwritten_.contains(path) && !FileMatches(path, head)) {
      problems.push_back(absl::StrCat((folder_.path() / path).string(),
                                      " differs from the store; resuming the run rewrites it"));
    }
  }
}

absl::StatusOr<v1::ViewHead> ViewTable::Find(const std::string& path) const {
  const auto found = heads_.find(path);
  if (found != heads_.end() && !found->second.has_removed()) return found->second;
  return absl::NotFoundError(
      absl::StrCat("run ", folder_.name().filename().string(), " has no ", Quote(path)));
}

absl::Status ViewTable::Read(const std::string& path, const v1::ViewHead& head,
                             const ChunkSink& sink) const {
  if (head.has_artifact()) return artifacts_.Read(head.artifact(), sink);
  if (head.has_content()) return sink(head.content());
  return db_.Scan(PiecePrefix(path), "",
                  [&](std::string_view key, std::string_view piece) -> absl::StatusOr<bool> {
                    if (std::cmp_greater_equal(TrailingNumber(key), head.appended().size())) {
                      return false;
                    }
                    AGON_RETURN_IF_ERROR(sink(piece));
                    return true;
                  });
}

std::map<std::string, std::string> ViewTable::Links() const {
  std::map<std::string, std::string> links;
  for (const auto& [path, head] : heads_) {
    if (head.has_artifact()) links[path] = head.artifact();
  }
  return links;
}

absl::StatusOr<bool> ViewTable::Salvage(const std::string& path, const v1::ViewHead& head,
                                        const Database::Visitor& visit) const {
  constexpr size_t kPieceBytes = 1 << 20;
  v1::ViewHead saved = head;
  if (head.has_appended()) {
    std::string content;
    const absl::Status read = Read(path, head, [&](std::string_view piece) {
      content.append(piece);
      return absl::OkStatus();
    });
    if (!read.ok())
      content = ReadFile(folder_.path() / path).value_or(content).substr(0, head.appended().size());
    saved.mutable_appended()->Clear();
    Extend(*saved.mutable_appended(), content);
    for (size_t offset = 0; offset < content.size(); offset += kPieceBytes) {
      AGON_RETURN_IF_ERROR(visit(PiecePrefix(path) + KeyNumber(static_cast<int64_t>(offset)),
                                 std::string_view(content).substr(offset, kPieceBytes))
                               .status());
    }
  }
  AGON_RETURN_IF_ERROR(visit(kHeadPrefix + path, saved.SerializeAsString()).status());
  return saved.SerializeAsString() == head.SerializeAsString();
}

absl::Status ViewTable::Plan(const v1::ViewStep& step, v1::ViewHead& head,
                             WriteBatch& batch) const {
  if (head.kind_case() != v1::ViewHead::KIND_NOT_SET && head.has_appended() != step.has_append()) {
    return absl::InvalidArgumentError(step.path() + " cannot be both appended to and replaced");
  }
  if (step.has_append()) {
    const auto offset = static_cast<int64_t>(head.appended().size());
    batch.Put(PiecePrefix(step.path()) + KeyNumber(offset), step.append());
    Extend(*head.mutable_appended(), step.append());
  } else if (step.has_link()) {
    AGON_RETURN_IF_ERROR(artifacts_.Require(step.link()));
    head.set_artifact(step.link());
  } else if (step.has_remove()) {
    head.set_removed(true);
  } else {
    head.set_content(step.replace());
  }
  return absl::OkStatus();
}

absl::Status ViewTable::UpdateFile(const v1::ViewStep& step) const {
  const Path file = folder_.path() / step.path();
  std::error_code error;
  if (step.has_append() &&
      std::filesystem::file_size(file, error) + step.append().size() ==
          heads_.at(step.path()).appended().size() &&
      !error) {
    AGON_ASSIGN_OR_RETURN(const File output, File::Open(file, O_WRONLY | O_APPEND));
    return output.Write(step.append());
  }
  return Rewrite(step.path());
}

absl::Status ViewTable::Rewrite(const std::string& path) const {
  const Path file = folder_.path() / path;
  const v1::ViewHead& head = heads_.at(path);
  if (head.has_removed()) return RemoveAll(file);
  AGON_RETURN_IF_ERROR(CreateDirectories(file.parent_path()));
  if (head.has_artifact()) return LinkOrCopy(artifacts_.PathOf(head.artifact()), file);
  std::string content;
  AGON_RETURN_IF_ERROR(Read(path, head, [&](std::string_view piece) {
    content.append(piece);
    return absl::OkStatus();
  }));
  return ReplaceFile(file, content);
}

bool ViewTable::FileMatches(const std::string& path, const v1::ViewHead& head) const {
  const Path file = folder_.path() / path;
  if (head.has_removed()) return !Exists(file);
  std::error_code error;
  if (head.has_artifact() &&
      std::filesystem::equivalent(file, artifacts_.PathOf(head.artifact()), error)) {
    return true;
  }
  const absl::StatusOr<std::string> content = ReadFile(file);
  if (!content.ok()) return false;
  // Copying a run turns links into copies. A sound one stays, even if its artifact is damaged.
  if (head.has_artifact()) return Sha256::Of(*content) == head.artifact();
  if (head.has_content()) return *content == head.content();
  v1::ViewHead::Appended actual;
  Extend(actual, *content);
  return actual.size() == head.appended().size() && actual.crc32c() == head.appended().crc32c();
}

absl::Status ViewTable::MarkWritten() {
  if (unwritten_.empty()) return absl::OkStatus();
  WriteBatch batch;
  for (const std::string& path : unwritten_) batch.Delete(kUnwrittenPrefix + path);
  unwritten_.clear();
  return db_.Write(batch, /*sync=*/false);
}

}  // namespace agon
