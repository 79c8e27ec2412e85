# agon_add_plugin(NAME SOURCE...): builds NAME.so, for --plugin-dir. The target is NAME_plugin.
function(agon_add_plugin name)
  add_library(${name}_plugin MODULE ${ARGN})
  target_link_libraries(${name}_plugin PRIVATE Agon::plugin)
  target_link_options(${name}_plugin PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
  set_target_properties(${name}_plugin PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden CXX_SCAN_FOR_MODULES OFF)
endfunction()
