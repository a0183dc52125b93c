#include "fault/record.hpp"

namespace ks {
namespace {

constexpr std::size_t max_bequest_bytes = 16 << 20;

struct Shared {
  FlightRecord record;
  std::atomic<unsigned> bequests;
  std::array<FixedText<max_bequest_bytes>, 2> texts;  // one is whole while the other is written
};

Shared& shared() {
  static Shared& memory = map_shared<Shared>();
  return memory;
}

}  // namespace

FlightRecord& flight_record() {
  return shared().record;
}

void clear_flight_record() {
  new (&shared().record) FlightRecord{};
}

void bequeath(std::string_view text) {
  if (text.size() > max_bequest_bytes) return;
  shared().texts[(shared().bequests + 1) % 2] = text;
  ++shared().bequests;
}

std::string bequest() {
  return shared().texts[shared().bequests % 2].str();
}

}  // namespace ks
