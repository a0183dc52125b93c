#include "os/litter.hpp"

#include <atomic>
#include <climits>

#include "core/shared_memory.hpp"

namespace ks {
namespace {

enum class State { free, taken, listed };

struct Slot {
  std::atomic<State> state;
  FixedText<PATH_MAX> path;
};
using Slots = std::array<Slot, 32>;

Slots* slots = nullptr;

}  // namespace

void Litter::list(const std::filesystem::path& path) {
  if (slots == nullptr) return;
  const std::string name = std::filesystem::absolute(path);
  for (Slot& slot : *slots) {
    State expected = State::free;
    // A name that was cut off would be that of another file.
    if (name.size() > PATH_MAX || !slot.state.compare_exchange_strong(expected, State::taken)) {
      continue;
    }
    slot.path = name;
    slot.state = State::listed;
    slot_ = static_cast<int>(&slot - slots->data());
    return;
  }
}

Litter::~Litter() {
  if (slot_ >= 0) (*slots)[slot_].state = State::free;
}

void start_listing_litter() {
  if (slots == nullptr) slots = &map_shared<Slots>();
}

void sweep_litter() {
  if (slots == nullptr) return;
  for (Slot& slot : *slots) {
    std::error_code already_gone;
    if (slot.state == State::listed) std::filesystem::remove_all(slot.path.str(), already_gone);
    slot.state = State::free;
  }
}

}  // namespace ks
