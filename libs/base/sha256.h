#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace agon {

// Incremental SHA-256. Digests are 64 lower-case hex digits.
class Sha256 {
 public:
  Sha256();

  void Update(std::string_view bytes);
  std::string Finish() &&;

  static std::string Of(std::string_view bytes);
  static bool IsDigest(std::string_view text);

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace agon
