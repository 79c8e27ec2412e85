#include "methods/methods.h"

#include "methods/method_list.h"

namespace agon {

#define AGON_DECLARE(name)   \
  namespace name {           \
  const Method& GetMethod(); \
  }
AGON_FOR_EACH_METHOD(AGON_DECLARE)

const Methods& AllMethods() {
#define AGON_ENTRY(name) {#name, &name::GetMethod()},
  static const Methods kMethods({AGON_FOR_EACH_METHOD(AGON_ENTRY)});
  return kMethods;
}

}  // namespace agon
