#include "base/interned.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Allocator.h>

#include <array>
#include <mutex>

namespace opkg {

std::string_view interned(std::string_view text) {
  if (text.empty()) return {};
  // Each pool has its own lock, so that threads seldom wait for each other.
  struct Pool {
    std::mutex mutex;
    llvm::StringSet<llvm::BumpPtrAllocator> texts;
  };
  static auto* const pools = new std::array<Pool, 32>();  // Freeing them would only delay the exit.

  const uint32_t hash = llvm::StringMapImpl::hash(text);
  // A map places a text by the low bits of its hash.
  Pool& pool = (*pools)[(hash >> 24) % pools->size()];
  const std::scoped_lock lock(pool.mutex);
  return pool.texts.try_emplace_with_hash(text, hash).first->getKey();
}

}  // namespace opkg
