#include "config/yaml_tree.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "yaml-cpp/eventhandler.h"
#include "yaml-cpp/exceptions.h"
#include "yaml-cpp/parser.h"

namespace agon {
namespace {

using Kind = YamlNode::Kind;

// Throws YAML::Exception as soon as a limit is passed.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view text) : text_(text) {}

  std::shared_ptr<const YamlNode> root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    Count(mark, {.nodes = 1});
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Open(mark, anchor, Kind::kNull);
    Close();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    RefuseTag(mark, tag);
    RefuseOpenQuote(mark);
    Open(mark, anchor, Kind::kScalar);
    open_.back().node->text = value;
    Count(mark, {.bytes = value.size()});
    Close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YAML::Exception(mark, "an alias refers to itself");
    Count(mark, found->second.size);
    Attach(found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    RefuseTag(mark, tag);
    Open(mark, anchor, Kind::kList);
  }
  void OnSequenceEnd() override { Close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    RefuseTag(mark, tag);
    Open(mark, anchor, Kind::kMap);
  }
  void OnMapEnd() override {
    ExpandMerges(open_.back());
    Close();
  }

 private:
  struct Size {
    int64_t nodes = 0;
    size_t bytes = 0;
    int depth = 0;
  };

  struct Subtree {
    std::shared_ptr<YamlNode> node;
    YAML::Mark mark;
    YAML::anchor_t anchor;
    Size size;
    Size total_before;
  };

  // The text from the node at `mark` on, without the node's anchor.
  std::string_view SourceAt(const YAML::Mark& mark) const {
    const std::string_view source = text_.substr(std::min<size_t>(mark.pos, text_.size()));
    if (!source.starts_with('&')) return source;
    return absl::StripLeadingAsciiWhitespace(
        source.substr(std::min(source.find_first_of(" \t\n"), source.size())));
  }

  // YAML takes a leading ! for a tag, so a formula would silently lose its negation. yaml-cpp gives
  // the tag "?" to plain values, and "!" to quoted ones.
  void RefuseTag(const YAML::Mark& mark, const std::string& tag) const {
    if (tag == "!" ? SourceAt(mark).starts_with('!') : tag != "?") {
      throw YAML::Exception(mark, "a value that starts with ! must be in quotes");
    }
  }

  // yaml-cpp lets the end of the file close a quote, and so takes all later keys for its text.
  void RefuseOpenQuote(const YAML::Mark& mark) const {
    const std::string_view source = SourceAt(mark);
    if (!source.starts_with('"') && !source.starts_with('\'')) return;
    const char quote = source[0];
    for (size_t i = 1; i < source.size(); ++i) {
      const bool escapes = quote == '"' ? source[i] == '\\' : source.substr(i, 2) == "''";
      if (escapes) {
        ++i;
      } else if (source[i] == quote) {
        return;
      }
    }
    throw YAML::Exception(mark, "a quote is never closed");
  }

  // Replaces "<<: MAP" or "<<: [MAP, ...]" by those of the maps' keys that come first there.
  static void ExpandMerges(const Subtree& map) {
    const auto entries = std::exchange(map.node->children, {});
    std::vector<std::shared_ptr<const YamlNode>> sources;
    std::set<std::string_view> keys;
    for (size_t i = 0; i + 1 < entries.size(); i += 2) {
      const auto& value = entries[i + 1];
      if (entries[i]->text != "<<") {
        keys.insert(entries[i]->text);
        map.node->children.insert(map.node->children.end(), {entries[i], value});
      } else if (value->kind == Kind::kList) {
        sources.insert(sources.end(), value->children.begin(), value->children.end());
      } else {
        sources.push_back(value);
      }
    }
    for (const auto& source : sources) {
      if (source->kind != Kind::kMap) {
        throw YAML::Exception(map.mark, "<< must be given a section, or a list of sections");
      }
      for (size_t i = 0; i < source->children.size(); i += 2) {
        if (!keys.insert(source->children[i]->text).second) continue;
        map.node->children.insert(map.node->children.end(),
                                  {source->children[i], source->children[i + 1]});
      }
    }
  }

  void Count(const YAML::Mark& mark, const Size& size) {
    total_.nodes += size.nodes;
    total_.bytes += size.bytes;
    if (total_.nodes > kMaxYamlNodes || total_.bytes > kMaxYamlBytes) {
      throw YAML::Exception(mark,
                            absl::StrCat("larger than the limit of ", kMaxYamlNodes, " values or ",
                                         kMaxYamlBytes, " bytes, with aliases written out"));
    }
    if (std::ssize(open_) + size.depth > kMaxYamlDepth) {
      throw YAML::Exception(
          mark, absl::StrCat("nested deeper than the limit of ", kMaxYamlDepth, " levels"));
    }
  }

  void Open(const YAML::Mark& mark, YAML::anchor_t anchor, Kind kind) {
    const Size before = total_;
    Count(mark, {.nodes = 1, .depth = 1});
    open_.push_back(
        {std::make_shared<YamlNode>(kind, mark.line + 1), mark, anchor, {.depth = 1}, before});
  }

  void Close() {
    Subtree subtree = std::move(open_.back());
    open_.pop_back();
    subtree.size.nodes = total_.nodes - subtree.total_before.nodes;
    subtree.size.bytes = total_.bytes - subtree.total_before.bytes;
    if (subtree.anchor != YAML::NullAnchor) anchors_[subtree.anchor] = subtree;
    Attach(subtree);
  }

  void Attach(const Subtree& subtree) {
    if (!open_.empty()) {
      open_.back().node->children.push_back(subtree.node);
      open_.back().size.depth = std::max(open_.back().size.depth, subtree.size.depth + 1);
    } else if (root_->kind == Kind::kNull) {
      root_ = subtree.node;
    } else if (subtree.node->kind != Kind::kNull) {
      throw YAML::Exception(subtree.mark, "a second YAML document begins here");
    }
  }

  const std::string_view text_;
  std::shared_ptr<const YamlNode> root_ = std::make_shared<YamlNode>();
  std::vector<Subtree> open_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  Size total_;
};

// yaml-cpp's messages are terse, so the line is shown too.
std::string ShowLine(std::string_view text, size_t index) {
  const std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
  if (index >= lines.size() || lines[index].empty()) return "";
  const std::string_view line = lines[index];
  const bool tabbed = line.find('\t') < line.find_first_not_of(" \t");
  return absl::StrCat(", in ", Quote(line), tabbed ? "; indent with spaces, not tabs" : "");
}

}  // namespace

absl::StatusOr<std::shared_ptr<const YamlNode>> ParseYaml(std::string_view text,
                                                          std::string_view source) {
  if (text.size() > kMaxYamlBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat(source, ": larger than the limit of ", kMaxYamlBytes, " bytes"));
  }
  std::istringstream stream{std::string(text)};
  TreeBuilder builder(text);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const int line = std::max(0, error.mark.line);
    return absl::InvalidArgumentError(
        absl::StrCat(source, ":", line + 1, ": ", error.msg, ShowLine(text, line)));
  }
  return builder.root();
}

}  // namespace agon
