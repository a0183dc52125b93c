#pragma once

#include <span>
#include <string>

namespace ks::ui {

/// A line of text that is the landmark "field/NAME". `hint` shows while it is empty.
/// It changes `value`, and returns true, only when the typing ends.
bool text_field(const std::string& name, std::string& value, const std::string& hint, float width);

/// The same, with a list of examples to pick from. Its first entry empties the field.
bool text_field(const std::string& name, std::string& value, const std::string& hint, float width,
                std::span<const std::string> examples);

}  // namespace ks::ui
