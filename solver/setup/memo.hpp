#pragma once

#include <map>
#include <mutex>

namespace icasweep {

// Keeps some values of a function that is slow. Safe to use from several threads.
template <class Key, class Value>
class Memo {
 public:
  explicit Memo(std::size_t most_kept) : most_kept_(most_kept) {}

  template <class Make>
  Value get(const Key& key, const Make& make) {
    std::unique_lock lock(mutex_);
    if (const auto found = kept_.find(key); found != kept_.end()) return found->second;
    lock.unlock();
    Value made = make();
    lock.lock();
    if (kept_.size() == most_kept_) kept_.erase(kept_.begin());
    kept_.emplace(key, made);
    return made;
  }

 private:
  std::size_t most_kept_;
  std::mutex mutex_;
  std::map<Key, Value> kept_;
};

}  // namespace icasweep
