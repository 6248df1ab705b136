#pragma once

#include <llvm/Support/Error.h>

#include "base/error.h"

namespace opkg {

inline void throw_if(llvm::Error error) {
  if (error) throw FormatError(llvm::toString(std::move(error)));
}

template <typename Value>
Value take(llvm::Expected<Value> result) {
  throw_if(result.takeError());
  return std::move(*result);
}

}  // namespace opkg
