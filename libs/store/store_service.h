#pragma once

#include "agon/v1/replay_store.grpc.pb.h"
#include "store/store.h"

namespace agon {

// Serves a Store over gRPC. Given a RemoteStore, it is a relay.
std::unique_ptr<grpc::Service> MakeStoreService(Store& store);

}  // namespace agon
