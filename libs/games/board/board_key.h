#pragma once

#include <string>

namespace agon {

// The cells of a drawn board, such as "X.O/.X./...", as a key for a game whose future depends on
// nothing else.
inline std::string CellsInOneLine(std::string_view drawing) {
  constexpr std::string_view kCells = ".XOV";
  std::string key;
  for (const char letter : drawing) {
    if (kCells.find(letter) != std::string_view::npos) key += letter;
    if (letter == '\n' && !key.empty() && key.back() != '/') key += '/';
  }
  if (key.ends_with('/')) key.pop_back();
  return key;
}

}  // namespace agon
