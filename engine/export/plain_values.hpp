// What plain kernels' arguments and variables get, as C++.
#pragma once

#include <set>

#include "export/drawing.hpp"
#include "export/text.hpp"
#include "plain/guard.hpp"

namespace ks::exported {

/// "{512, 4096}": the project's Margins.
std::string margins(const plain::Padding& padding);

/// Each piece of memory is declared at its first use, as a run makes it.
class PlainValues {
 public:
  /// `frame` names the ks::Target that the passes write. The other arguments outlive this.
  PlainValues(const Scene& scene, const plain::Situation& situation, std::string frame,
              Drawing& drawing);

  /// The struct `controls`; empty where there are none.
  [[nodiscard]] std::string declare_controls() const;
  /// Of all that has been asked for so far, for the top of draw().
  [[nodiscard]] const std::string& declarations() const { return declarations_; }

  /// One argument of the pass, with its name in a comment.
  std::string argument(const plain::BoundPass& pass, std::size_t index, const Words& variables);
  /// The arguments of set_variable() that follow the offset.
  std::string variable(const plain::Binding& binding);

  std::string buffer(const std::string& name);
  std::string pixels(const plain::Layout& layout, Size size);

 private:
  /// Empty where C++ would not convert it to the argument's type.
  std::string direct_value(const plain::Binding& binding, const Words& variables);
  /// The calls that put it into a Packed.
  std::string setters(const plain::Binding& binding, std::size_t offset, const Words& variables);
  std::string handle(const plain::Binding& binding);
  std::string texture(const plain::Binding& binding);
  std::string host_data(const plain::Binding& binding);
  [[nodiscard]] std::string control(const plain::Binding& binding) const;
  std::string new_name(const std::string& wanted);
  /// Gives its name.
  std::string declare(std::string_view type, const std::string& wanted, const std::string& value);

  const Scene& scene_;
  const plain::Analysis& analysis_;
  const plain::Situation& situation_;
  std::string frame_;
  Drawing& drawing_;

  std::string declarations_;
  std::set<std::string> names_;
  std::map<std::size_t, std::string> controls_;  // by offset
  Words buffers_;
  std::map<std::pair<const plain::Layout*, Size>, std::string> pixels_;
};

}  // namespace ks::exported
