#pragma once

#include <string>
#include <vector>

#include "base/command_line.h"
#include "base/status.h"

namespace agon {

// What a process shows to its peers, and demands of them. Any part may be empty.
struct Credentials {
  std::string token;
  // In PEM.
  std::string authority;
  std::string certificate;
  std::string key;

  bool serves_tls() const { return !certificate.empty(); }
  bool dials_tls() const { return serves_tls() || !authority.empty(); }
};

// The flags and environment variables that say where the credentials are. No flag holds a secret,
// since any user of the machine can read a command line.
class CredentialFlags {
 public:
  // The names of the variables.
  static std::vector<std::string> Variables();

  void AddClientFlags(Command command);
  void AddServerFlags(Command command);

  // Its errors never quote a secret.
  absl::StatusOr<Credentials> Load() const;

 private:
  std::string token_file_;
  std::string authority_file_;
  std::string certificate_file_;
  std::string key_file_;
};

// 256 bits of the operating system's entropy, in hex.
absl::StatusOr<std::string> NewToken();

}  // namespace agon
