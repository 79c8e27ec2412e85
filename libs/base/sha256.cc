#include "base/sha256.h"

#include "absl/log/absl_check.h"
#include "absl/strings/escaping.h"
#include "openssl/evp.h"

namespace agon {
namespace {
constexpr size_t kDigestBytes = 32;
}

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  ABSL_CHECK(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr));
}

void Sha256::Update(std::string_view bytes) {
  ABSL_CHECK(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
}

std::string Sha256::Finish() && {
  std::string digest(kDigestBytes, '\0');
  ABSL_CHECK(
      EVP_DigestFinal_ex(context_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr));
  return absl::BytesToHexString(digest);
}

std::string Sha256::Of(std::string_view bytes) {
  Sha256 hasher;
  hasher.Update(bytes);
  return std::move(hasher).Finish();
}

bool Sha256::IsDigest(std::string_view text) {
  return text.size() == 2 * kDigestBytes &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace agon
