#pragma once

#include "tests/support/programs.h"

namespace agon {

// Writes tls.key, a self-signed tls.crt and its copy ca.crt. `names` is as in
// "IP:127.0.0.1,DNS:store".
inline void MakeCertificate(const Path& folder, const std::string& names) {
  const Ended made = RunProgram({AGON_OPENSSL, "req", "-x509", "-newkey", "rsa:2048", "-noenc",
                                 "-subj", "/CN=test", "-addext", "subjectAltName=" + names,
                                 "-keyout", folder / "tls.key", "-out", folder / "tls.crt"});
  ABSL_CHECK_EQ(made.status, 0) << made.err;
  std::filesystem::copy_file(folder / "tls.crt", folder / "ca.crt");
}

}  // namespace agon
