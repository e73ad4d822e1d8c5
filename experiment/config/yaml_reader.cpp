// Builds the tree from yaml-cpp's events. Its own tree keeps the first of two equal keys, ignores
// merge keys and follows aliases without bound.

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/core/text/text_file.hpp>
#include <lapsrl/experiment/config/scalars.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/config/yaml_quirks.hpp>

namespace lapsrl {
namespace {

constexpr std::size_t max_depth = 64;
constexpr std::size_t max_values = 500'000;
constexpr std::size_t max_expanded_bytes = 50'000'000;

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, Origin file) : text_(text), file_(std::move(file)) {
    root_.origin = file_;
  }

  ConfigNode take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true))
      fail(mark, "a config is one YAML document; this is a second");
  }
  void OnDocumentEnd() override { advance_to(text_.size()); }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish({.origin = origin(mark)}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    advance_to(mark.pos);
    // yaml-cpp gives the tag "?" to a plain scalar, and "!" to one in quotes.
    if (tag != "?") last_quote_ = mark;
    const bool is_quoted_literal =
        (tag == "!" || tag == "tag:yaml.org,2002:str") && detail::literal_of(value);
    finish({.kind = is_quoted_literal ? ConfigNode::Kind::text : ConfigNode::Kind::plain,
            .value = detail::with_whole_characters(value),
            .origin = origin(mark)},
           anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    advance_to(mark.pos);
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) fail(mark, "an alias refers to a value that contains it");
    charge_copy(target->second, open_.size(), origin(mark));
    finish(target->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(ConfigNode::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(ConfigNode::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  Origin origin(const YAML::Mark& mark) const { return {file_.file, mark.line + 1}; }

  /// Throws if a quote took in what lies before `position`, where the next node begins. A null
  /// does not count, as it has no text and so no position of its own.
  void advance_to(std::size_t position) {
    const std::optional<YAML::Mark> quote = std::exchange(last_quote_, std::nullopt);
    if (!quote) return;
    const std::string fault = detail::quote_fault(text_, quote->pos, position);
    if (!fault.empty()) fail(*quote, fault);
  }

 private:
  struct Collection {
    ConfigNode node;
    YAML::anchor_t anchor;
    std::optional<ConfigNode> pending_key;
    std::map<std::string, int> key_lines;
    std::vector<ConfigNode> merges;
  };

  [[noreturn]] void fail(const YAML::Mark& mark, std::string_view problem) const {
    throw ConfigError(origin(mark), "", problem);
  }

  void charge(const ConfigNode& node, std::size_t depth, const Origin& where) {
    if (depth > max_depth) {
      throw ConfigError(where, "", fmt::format("nested deeper than the limit of {}", max_depth));
    }
    bytes_ += node.value.size() + node.key.size();
    if (++values_ > max_values || bytes_ > max_expanded_bytes) {
      throw ConfigError(where, "",
                        fmt::format("with its aliases expanded, the config is over the limit of {} "
                                    "values or {} bytes",
                                    max_values, max_expanded_bytes));
    }
  }

  void charge_copy(const ConfigNode& node, std::size_t depth, const Origin& where) {
    charge(node, depth, where);
    for (const ConfigNode& child : node.children) charge_copy(child, depth + 1, where);
  }

  void open(ConfigNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    advance_to(mark.pos);
    open_.push_back({.node = {.kind = kind, .origin = origin(mark)}, .anchor = anchor});
    charge(open_.back().node, open_.size(), origin(mark));
  }

  void close() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    // A map's own keys win over merged ones, and earlier merges over later ones.
    for (ConfigNode& merged : done.merges) {
      if (!merged.is_map()) throw ConfigError(merged.origin, "<<", "needs a map or a list of maps");
      for (ConfigNode& child : merged.children) {
        if (done.key_lines.emplace(child.key, 0).second) {
          done.node.children.push_back(std::move(child));
        }
      }
    }
    finish(std::move(done.node), done.anchor);
  }

  void finish(ConfigNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge_copy(node, open_.size(), node.origin);
      anchors_[anchor] = node;
    } else if (node.children.empty()) {
      charge(node, open_.size(), node.origin);
    }
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (open_.back().node.is_list()) {
      open_.back().node.children.push_back(std::move(node));
    } else {
      add_to_map(open_.back(), std::move(node));
    }
  }

  static void add_to_map(Collection& map, ConfigNode node) {
    if (!map.pending_key) {
      if (!node.is_scalar()) throw ConfigError(node, "a key must be a word");
      map.pending_key = std::move(node);
      return;
    }
    const ConfigNode key = *std::exchange(map.pending_key, std::nullopt);
    if (key.value == "<<") {
      if (!node.is_list()) return map.merges.push_back(std::move(node));
      std::ranges::move(node.children, std::back_inserter(map.merges));
      return;
    }
    const auto [first, is_new] = map.key_lines.emplace(key.value, key.origin.line);
    if (!is_new) {
      throw ConfigError(key, fmt::format("the key {} is given twice, on lines {} and {}",
                                         quote(key.value), first->second, key.origin.line));
    }
    node.key = key.value;
    node.key_kind = detail::literal_of(key.value) ? key.kind : ConfigNode::Kind::text;
    node.origin = key.origin;
    map.node.children.push_back(std::move(node));
  }

  std::string_view text_;
  Origin file_;
  ConfigNode root_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, ConfigNode> anchors_;
  std::optional<YAML::Mark> last_quote_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
  bool started_ = false;
};

ConfigNode parse(const std::string& text, const Origin& file) {
  detail::check_lines(text, file);
  TreeBuilder builder(text, file);
  std::istringstream stream(text);
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
    }
  } catch (const YAML::Exception& error) {
    if (error.msg.starts_with(YAML::ErrorMsg::INVALID_UNICODE)) {
      const std::string joined = detail::with_joined_surrogates(text);
      if (joined != text) return parse(joined, file);
    }
    builder.advance_to(text.size());
    throw ConfigError(builder.origin(error.mark), "", "not valid YAML: " + error.msg);
  }
  ConfigNode root = builder.take_root();
  detail::assign_places(root);
  return root;
}

}  // namespace

ConfigNode parse_yaml(const std::string& text, const std::filesystem::path& file) {
  // yaml-cpp would leave a byte-order mark out of its positions.
  return parse(text.substr(text.starts_with("\uFEFF") ? 3 : 0),
               {std::make_shared<const std::filesystem::path>(file)});
}

ConfigNode read_yaml(const std::filesystem::path& file) {
  return parse_yaml(read_text_file(file, limits::config_bytes), file);
}

void apply_override(ConfigNode& root, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw ConfigError({}, "--set", "expected KEY=VALUE, but found " + quote(assignment));
  }
  detail::set_path(root, assignment.substr(0, equals),
                   parse(std::string(assignment.substr(equals + 1)), {}));
}

}  // namespace lapsrl
