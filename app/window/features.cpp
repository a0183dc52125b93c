#include "app/window/feature.hpp"

namespace ks {

using MakeFeature = std::unique_ptr<Feature>(Workbench&);

MakeFeature make_sidebar;
MakeFeature make_inputs;
MakeFeature make_inspector;
MakeFeature make_playback;
MakeFeature make_screenshots;
MakeFeature make_export;
MakeFeature make_timings;
MakeFeature make_bindings;
MakeFeature make_compare;
MakeFeature make_tune;
MakeFeature make_doctor;
MakeFeature make_profile;
MakeFeature make_source_tab;
MakeFeature make_faults;
MakeFeature make_banners;
MakeFeature make_log;
MakeFeature make_hints;

Features make_features(Workbench& bench) {
  Features features;
  for (MakeFeature* make : {
           // clang-format off
           make_sidebar,
           make_timings,
           make_source_tab,
           make_inputs,
           make_playback,
           make_inspector,
           make_screenshots,
           make_export,
           make_bindings,
           make_compare,
           make_tune,
           make_doctor,
           make_profile,
           make_banners,
           make_faults,
           make_log,
           make_hints,
           // clang-format on
       }) {
    features.push_back(make(bench));
  }
  return features;
}

void guarded(Workbench& bench, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    if (device_lost()) throw;
    bench.report(error.what());
  }
}

void for_each_feature(Workbench& bench, const Features& features,
                      const std::function<void(Feature&)>& call) {
  for (const auto& feature : features) guarded(bench, [&] { call(*feature); });
}

}  // namespace ks
