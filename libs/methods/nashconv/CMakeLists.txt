agon_library(agon_nashconv PCH agon_proto_pch
  SOURCES budget.cc estimates.cc exact.cc measurement.cc progress.cc retry_plan.cc retry_position.cc
  PUBLIC agon_play agon_schedule)
