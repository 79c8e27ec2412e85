#include "client/message_json.h"

#include "absl/log/absl_check.h"
#include "google/protobuf/json/json.h"

namespace agon {

Json ToJson(const google::protobuf::Message& message) {
  std::string text;
  ABSL_CHECK_OK(
      google::protobuf::json::MessageToJsonString(message, &text,
                                                  {.always_print_fields_with_no_presence = true,
                                                   .preserve_proto_field_names = true,
                                                   .unquote_int64_if_possible = true}));
  return Json::parse(text);
}

}  // namespace agon
