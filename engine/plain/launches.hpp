// From an analysis to one frame's launches. Memory is someone else's business.
#pragma once

#include <kernelscope/detail/target.cuh>

#include <functional>

#include "plain/analysis.hpp"

namespace ks::plain {

/// Everything that the arguments and the shapes depend on.
struct Situation {
  Size size;
  Size input_size;
  float time = 0;
  int frame = 0;
  float2 mouse{};
  bool mouse_down = false;
  std::span<const std::byte> controls;
  std::optional<Size> block;  // the user's
  bool exact_blocks = false;  // their width has to divide the frame's
  bool repeated = false;      // this frame has been made before, so solvers do not step again

  const Layout* layout = nullptr;  // of the frame
  Target target{};                 // where the passes write it

  [[nodiscard]] Expression::Variables variables() const;
  [[nodiscard]] const Layout& input_layout(const Binding& input) const;
};

/// The size that an input binding gets the image in. A kernel that is told only one size indexes
/// the input by that, so it must have that size.
Size bound_input_size(const Analysis& analysis, const Binding& input, const Situation& situation);

std::size_t buffer_bytes(const Analysis& analysis, const std::string& name,
                         const Situation& situation);

/// Which buffer's memory each name stands for, after the swaps so far. A missing name is its own.
class Swaps {
 public:
  [[nodiscard]] const std::string& memory_of(const std::string& name) const;
  void swap(const std::string& first, const std::string& second);

 private:
  std::map<std::string, std::string> memory_;
};

/// The address or the handle for an input, a list or a file, or for the named memory of a buffer.
using Resolver = std::function<std::uint64_t(const Binding& binding, const std::string& memory)>;

struct Shape {
  std::array<unsigned, 3> grid{1, 1, 1};
  Size block;
  std::optional<std::size_t> shared_bytes;  // nothing: as much as there is
};

struct Launch {
  std::size_t pass = 0;  // its index in the analysis
  Shape shape;
  std::vector<std::vector<std::byte>> arguments;
};

Shape shape_of(const BoundPass& pass, const Situation& situation);

/// Sets the pass's `stride` from `pitch`, and its `input_pitch` and `input_stride` if it has an
/// input.
void add_row_lengths(Expression::Variables& variables, const Analysis& analysis,
                     const BoundPass& pass, const Situation& situation);

/// One frame's launches, in order. `swaps` moves on to the end of the frame.
std::vector<Launch> plan_launches(const Analysis& analysis, const Situation& situation,
                                  Swaps& swaps, const Resolver& resolve);

/// The bytes of one field of a variable.
std::vector<std::byte> variable_bytes(const Binding& binding, const Situation& situation,
                                      const Resolver& resolve);

}  // namespace ks::plain
