#pragma once

#include "tests/e2e/cli_fixture.h"
#include "tests/support/models.h"

namespace agon {

class ModelsTest : public CliTest {
 protected:
  // The checkpoint of an untrained model.
  std::string ModelFile(const std::string& game = "connect_four", bool cell_heads = false) const {
    const Path file = data_ / (game + ".safetensors");
    EXPECT_OK(ReplaceFile(file, SerializeBoardModel(BusyModel(game, cell_heads))));
    return file;
  }
};

}  // namespace agon
