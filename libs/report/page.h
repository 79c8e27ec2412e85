#pragma once

namespace agon {

// The files of page/ as one, with AGON_REPORT_DATA in place of the runs' JSON.
extern const char* const kReportPage;

}  // namespace agon
