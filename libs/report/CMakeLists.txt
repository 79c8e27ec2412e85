# Each page's parts are joined, and compiled in as one string.
foreach(part page.html style.css charts.js seeds.js sections.js board.js viewer.js main.js play.html play.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
  file(READ page/${part} ${part})
endforeach()
string(CONFIGURE "${page.html}" page @ONLY)
string(CONFIGURE "${play.html}" play @ONLY)
file(CONFIGURE OUTPUT page.cc @ONLY CONTENT [[
#include "report/page.h"
const char* const agon::kReportPage = R"agon_page(@page@)agon_page";
const char* const agon::kPlayPage = R"agon_page(@play@)agon_page";
]])

agon_library(agon_report PCH agon_proto_pch
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/page.cc report_task.cc row_sample.cc run_report.cc tensorboard.cc
  PUBLIC agon_schedule)
