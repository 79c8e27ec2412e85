#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agon/v1/coordinator.pb.h"
#include "client/client_options.h"
#include "store/store.h"

namespace agon {

// Where a run is.
struct RunPlace {
  std::string run_id;
  std::string coordinator;  // Of its cluster, or else empty.
  Path data_dir;            // If it is local.
  Credentials credentials;  // For its cluster. A local run's daemons know their user.

  bool local() const { return coordinator.empty(); }
  Path directory() const { return data_dir / run_id; }
};

// Where a run with this id is, or would be.
absl::StatusOr<RunPlace> PlaceOf(const ClientOptions& options, const std::string& run_id);

// `run` is an id or, locally, a run directory. A local run must exist.
absl::StatusOr<RunPlace> FindRun(const ClientOptions& options, const std::string& run);

// The way to a run: through a coordinator, or straight to its directory.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual Store& store() = 0;

  virtual absl::Status Submit(const v1::SubmitRunRequest& request) = 0;
  virtual absl::Status Resume(const v1::ResumeRunRequest& request) = 0;
  virtual absl::Status Pause(const std::string& run_id) = 0;
  virtual absl::Status Cancel(const std::string& run_id) = 0;
  virtual absl::StatusOr<v1::RunStatus> Status(const std::string& run_id) = 0;
  virtual absl::StatusOr<v1::ListAgentsResponse> Agents() = 0;
};

enum class Access : uint8_t {
  kRead,
  kWrite,
  // For a local run, refused while its daemons are up.
  kExclusive,
};

// Dials the run's cluster, or the daemons of a live local run. Otherwise opens its directory, which
// it locks unless it only reads.
absl::StatusOr<std::unique_ptr<Connection>> Connect(const RunPlace& place, Access access);

// A run that a command was given, with a connection to it.
struct OpenedRun {
  std::string id;
  std::unique_ptr<Connection> connection;

  Store& store() const { return connection->store(); }
};

absl::StatusOr<OpenedRun> OpenRun(const ClientOptions& options, const std::string& run,
                                  Access access);

std::unique_ptr<Connection> Dial(const std::string& coordinator, const Credentials& credentials);

// Takes no lock: the caller holds it, or creates the run.
std::unique_ptr<Connection> ConnectUnlocked(const RunPlace& place);

}  // namespace agon
