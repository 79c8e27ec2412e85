#pragma once

#include "base/json.h"
#include "google/protobuf/message.h"

namespace agon {

// With the schema's field names, and every field present.
Json ToJson(const google::protobuf::Message& message);

}  // namespace agon
