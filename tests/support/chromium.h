#pragma once

#include "tests/support/programs.h"

namespace agon {

inline constexpr const char* kChromium = "/usr/bin/chromium";

// Without a window, and without any network but loopback.
inline Words ChromiumCommand(const Path& profile) {
  return {kChromium,
          "--headless",
          "--no-sandbox",
          "--disable-gpu",
          "--disable-dev-shm-usage",
          "--disable-background-networking",
          "--no-proxy-server",
          "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
          "--enable-logging=stderr",
          "--user-data-dir=" + profile.string()};
}

}  // namespace agon
