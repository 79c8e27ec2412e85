#include "rpc/credentials.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/files.h"
#include "openssl/pem.h"
#include "openssl/rand.h"
#include "openssl/x509.h"

namespace agon {
namespace {

constexpr const char* kTokenVariable = "AGON_TOKEN";
constexpr const char* kTokenFileVariable = "AGON_TOKEN_FILE";
constexpr const char* kAuthorityVariable = "AGON_TLS_CA";
constexpr const char* kCertificateVariable = "AGON_TLS_CERT";
constexpr const char* kKeyVariable = "AGON_TLS_KEY";

constexpr size_t kShortestToken = 16;
constexpr size_t kLongestToken = 256;
constexpr size_t kMaxFileBytes = 4 << 20;

absl::StatusOr<std::string> ReadNamed(const std::string& flag, const std::string& path) {
  if (path.empty()) return "";
  absl::StatusOr<std::string> text = ReadFile(path, kMaxFileBytes);
  if (text.ok()) return text;
  return absl::InvalidArgumentError(absl::StrCat(flag, ": ", text.status().message()));
}

absl::StatusOr<std::string> LoadToken(const std::string& file) {
  // The message leaves out the path, which may be a token given in its place.
  absl::StatusOr<std::string> text = ReadNamed("--token-file", file);
  if (!text.ok()) {
    return absl::InvalidArgumentError(
        "the file that --token-file or AGON_TOKEN_FILE names is missing or cannot be read");
  }
  if (file.empty()) {
    const char* variable = secure_getenv(kTokenVariable);
    if (variable == nullptr || *variable == '\0') return "";
    text = variable;
  }
  std::string token(absl::StripAsciiWhitespace(*text));
  if (token.size() < kShortestToken || token.size() > kLongestToken ||
      !std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(absl::StrCat(
        file.empty() ? kTokenVariable : file, " must hold ", kShortestToken, " to ", kLongestToken,
        " printable ASCII characters without spaces; `agon token FILE` makes a token"));
  }
  return token;
}

// Null unless `pem` starts with such an object. An encrypted key counts as none.
template <auto Read, auto Free>
auto ParsePem(const std::string& pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  auto* object = Read(input.get(), nullptr, [](char*, int, int, void*) { return 0; }, nullptr);
  return std::unique_ptr<std::remove_pointer_t<decltype(object)>, decltype(Free)>(object, Free);
}

}  // namespace

std::vector<std::string> CredentialFlags::Variables() {
  return {kTokenVariable, kTokenFileVariable, kAuthorityVariable, kCertificateVariable,
          kKeyVariable};
}

void CredentialFlags::AddClientFlags(Command command) {
  command.Text("--token-file", token_file_,
               "Holds the cluster's token. Without it, AGON_TOKEN is the token",
               kTokenFileVariable);
  command.Text("--tls-ca", authority_file_, "Dial with TLS, and trust the authorities in this file",
               kAuthorityVariable);
}

void CredentialFlags::AddServerFlags(Command command) {
  AddClientFlags(command);
  command.Text("--tls-cert", certificate_file_,
               "Serve and dial with TLS, as this certificate chain", kCertificateVariable);
  command.Text("--tls-key", key_file_, "The certificate's private key", kKeyVariable);
}

absl::StatusOr<Credentials> CredentialFlags::Load() const {
  Credentials loaded;
  AGON_ASSIGN_OR_RETURN(loaded.token, LoadToken(token_file_));
  AGON_ASSIGN_OR_RETURN(loaded.authority, ReadNamed("--tls-ca", authority_file_));
  AGON_ASSIGN_OR_RETURN(loaded.certificate, ReadNamed("--tls-cert", certificate_file_));
  AGON_ASSIGN_OR_RETURN(loaded.key, ReadNamed("--tls-key", key_file_));
  const auto parse_certificate = ParsePem<PEM_read_bio_X509, X509_free>;
  if (!authority_file_.empty() && !parse_certificate(loaded.authority)) {
    return absl::InvalidArgumentError(authority_file_ + " holds no certificate in PEM");
  }
  if (certificate_file_.empty() != key_file_.empty()) {
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together");
  }
  if (certificate_file_.empty()) return loaded;
  const auto certificate = parse_certificate(loaded.certificate);
  if (!certificate) {
    return absl::InvalidArgumentError(certificate_file_ + " holds no certificate in PEM");
  }
  const auto key = ParsePem<PEM_read_bio_PrivateKey, EVP_PKEY_free>(loaded.key);
  if (!key || X509_check_private_key(certificate.get(), key.get()) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(key_file_, " is not the unencrypted key of ", certificate_file_));
  }
  return loaded;
}

absl::StatusOr<std::string> NewToken() {
  std::array<unsigned char, 32> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    return absl::InternalError("the operating system gave no entropy");
  }
  return absl::BytesToHexString(std::string(bytes.begin(), bytes.end()));
}

}  // namespace agon
