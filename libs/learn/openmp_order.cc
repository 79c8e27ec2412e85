// The OpenMP runtime is prebuilt, so ThreadSanitizer cannot see that a parallel region begins after
// what its caller did, and ends before the caller goes on. In that sanitizer's build, the linker
// sends each region through here, which says so. Races within a region are still reported.

#include <sanitizer/tsan_interface.h>

namespace agon {
namespace {

using Body = void(void* data);

// The fields' addresses also stand for the region's start and its end.
struct Region {
  Body* body;
  void* data;
};

void RunOnOneThread(void* argument) {
  auto* region = static_cast<Region*>(argument);
  __tsan_acquire(static_cast<void*>(&region->body));
  region->body(region->data);
  __tsan_release(static_cast<void*>(&region->data));
}

}  // namespace

void RunInParallel(Body* body, void* data, unsigned threads,
                   unsigned flags) asm("__real_GOMP_parallel");
// NOLINTNEXTLINE(misc-use-internal-linkage): the linker looks for it.
void RunInKnownOrder(Body* body, void* data, unsigned threads,
                     unsigned flags) asm("__wrap_GOMP_parallel");

void RunInKnownOrder(Body* body, void* data, unsigned threads, unsigned flags) {
  Region region{body, data};
  __tsan_release(static_cast<void*>(&region.body));
  RunInParallel(RunOnOneThread, &region, threads, flags);
  __tsan_acquire(static_cast<void*>(&region.data));
}

}  // namespace agon
