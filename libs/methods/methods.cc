#include "methods/methods.h"

#include "methods/method_list.h"

namespace agon {

const Methods& AllMethods() {
#define AGON_ENTRY(name) {#name, &name::GetMethod()},
  static const Methods kMethods({AGON_FOR_EACH_METHOD(AGON_ENTRY)});
  return kMethods;
}

}  // namespace agon
