#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace agon {

// The cores that this process may use: its affinity mask, capped by its cgroup's CPU quota.
// `root` is where /proc and /sys are mounted.
int UsableCores(const Path& root = "/");

// The bytes of memory that it may use: the machine's, capped by its cgroup's and its own limits.
int64_t UsableMemory(const Path& root = "/");

// CPU time used so far by this thread, and by the whole process.
double ThreadCpuSeconds();
double ProcessCpuSeconds();

// This process's memory that is in RAM.
int64_t ResidentBytes();

// As far as is allowed. The usual limit of 1,024 is too low for a connection to each worker.
void RaiseOpenFileLimit();

// By default OpenSSL tears itself down at exit, while gRPC's threads may still be using it. This
// leaves its memory to the kernel. It works only before OpenSSL's first use.
void KeepOpenSslUntilExit();

std::string HostName();
std::string CpuType();

// Those that Agon's kernels can use, among what this CPU has, under the names in /proc/cpuinfo.
std::vector<std::string> VectorInstructions();

std::string_view Version();

// The version and a hash of this program's file.
std::string BuildId();

}  // namespace agon
