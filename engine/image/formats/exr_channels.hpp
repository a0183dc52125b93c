#pragma once

#include <string>
#include <vector>

namespace ks {

struct ExrChannels {
  std::string layer;               // empty for the channels that are in no layer
  std::vector<std::string> names;  // in an Image's order; a colour that the file lacks is named too
  bool has_chroma = false;         // RY and BY go with the first name
};

/// Picks the picture among an OpenEXR file's channels. Throws, and lists them, if none stands out.
ExrChannels choose_exr_channels(const std::vector<std::string>& names);

}  // namespace ks
