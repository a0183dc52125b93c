ks_module(ui PUBLIC ks_bench ks_inspect ks_doctor imgui::imgui implot::implot)
ks_embed(ks_ui font_files "${PROJECT_SOURCE_DIR}/ui"
  "${KS_FONT_Roboto-Regular}" "${KS_FONT_Roboto-Medium}" "${KS_FONT_SourceCodePro-Regular}")
