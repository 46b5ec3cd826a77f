#include "experiments/sweep/plug_ins.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "experiments/sweep/outline.hpp"
#include "experiments/text/wording.hpp"
#include "solver/plug_ins/compiler.hpp"

namespace icasweep {
namespace {

namespace fs = std::filesystem;

SweepJson plug_in_schema() {
  const SweepJson text{{"type", "string"}};
  return object_schema({{"file", described(text, "A C++ file, such as `icasweep init --algorithm` writes.")},
                        {"name", name_schema()},
                        {"source", described(text, "The file's text. icasweep writes it.")},
                        {"constants", described({{"type", "object"}}, "What the file declares. icasweep writes it.")}},
                       {"file"});
}

std::string plug_in_text(const fs::path& file) {
  const std::string text = read_input_file(file);
  if (text.size() > limits::plug_in_bytes)
    throw Fault(fmt::format("a plug-in may have {}", bytes_text(limits::plug_in_bytes)));
  return valid_utf8(text);
}

// Compiles the file's declarations, and writes what a later reading needs into the document.
void resolve_plug_in(const Node& node, ParseContext& context) {
  const Node file = node["file"];
  const std::string named = file.text("use the file's path, in quotes");
  if (!context.compiles) file.refuse("a plug-in can be named only in a sweep file");
  const fs::path path = context.folder / named;
  const std::string source = file.refuse_on_error([&] { return plug_in_text(path); });
  const PlugIn declared(path.filename(), source, PlugInCompiler(path, source).declarations());
  SweepJson constants = SweepJson::object();
  for (const auto& [name, doc, usual, low, high] : declared.facts().constants) {
    if (constants.contains(name)) file.refuse(fmt::format("it declares {} twice", abridged(std::string(name))));
    constants[valid_utf8(name)] = {{"doc", valid_utf8(doc)}, {"default", usual}, {"low", low}, {"high", high}};
  }
  node.json = {{"name", node.has("name") ? node.json["name"] : SweepJson(abridged(named, limits::name_length - 3))},
               {"file", valid_utf8(fs::absolute(path).lexically_normal().string())},
               {"source", source},
               {"constants", constants}};
}

Choice read_plug_in(const Node& node, ParseContext& context) {
  node.check_keys(plug_in_schema(), context.faults);
  if (!node.has("source")) resolve_plug_in(node, context);
  const Node source = node["source"], file = node["file"], declared = node["constants"];
  if (!source.json.is_string() || !file.json.is_string() || !declared.json.is_object() || declared.json.size() > 8) {
    node.refuse(R"(use {"file": "mine.hpp"}, with up to 8 constants)");
  }
  const std::string digest = text_checksum(source.json.get<std::string>());
  const std::shared_ptr<const PlugIn> plug_in = context.plug_ins.get(digest, node, [&] {
    const std::vector<std::string> names = keys_of(declared.json);
    std::vector<AlgorithmConstant> constants;
    for (const std::string& name : names) {
      const Node constant = declared[name];
      const Bounds bounds{Bounds().read(constant["low"]), Bounds().read(constant["high"])};
      const SweepJson& doc = constant["doc"].json;
      constants.push_back({name, doc.is_string() ? std::string_view(doc.get_ref<const std::string&>()) : "",
                           bounds.read(constant["default"]), bounds.low, bounds.high});
    }
    return std::make_shared<PlugIn>(file.json.get<std::string>(), source.json.get<std::string>(), constants);
  });
  return {plug_in, {std::string(plug_in->facts().name), {}, SweepJson{{"plug_in", digest}}.dump()}};
}

// An algorithm may stand in lists, zips, designs, solvers and names.
void find_plug_ins(const Node& node, bool in_algorithm, ParseContext& context) {
  if (in_algorithm && node.has("file")) return void(context.faults.attempt([&] { read_plug_in(node, context); }));
  for (std::size_t index = 0; in_algorithm && node.json.is_array() && index < node.json.size(); ++index)
    find_plug_ins(node[index], true, context);
  if (!node.json.is_object()) return;
  for (const std::string& key : keys_of(node.json))
    find_plug_ins(node[key], in_algorithm || key == "algorithm", context);
}

void add_constant(std::vector<Parameter>& table, const PlugIn& plug_in, const AlgorithmConstant& constant) {
  const Parameter added = constant_parameter(constant);
  const std::optional<std::size_t> known = parameter_index(added.name, table);
  const auto refuse = [&](std::string_view remedy) {
    throw Fault(fmt::format("{} declares the constant \"{}\"; {}", plug_in.facts().name, abridged(added.name), remedy));
  };
  if (!known) {
    if (!may_name_axis(added.name))
      refuse("use a letter, then letters, digits and underscores, and no name that results use");
    return table.push_back(added);
  }
  const Parameter& other = table[*known];
  if (!other.is_constant || other.default_json != added.default_json || other.kind.schema != added.kind.schema) {
    refuse(other.is_constant
               ? "another algorithm has it with another default or other bounds, so give it a name of its own"
               : "every sweep has that parameter, so give it a name of its own");
  }
}

fs::path frozen_file(const fs::path& folder, const PlugIn& plug_in, const std::string& ending) {
  return folder / fmt::format("plug-in-{}{}", plug_in.digest(), ending);
}
fs::path frozen_library(const fs::path& folder, const Sweep& sweep, const PlugIn& plug_in, const std::string& set) {
  const std::string build =
      text_checksum(fmt::format("{} {}", plug_in_interface_checksum(), fmt::join(sweep.dimensions(), ",")));
  return frozen_file(folder, plug_in, fmt::format("-{}-{}.so", build, set));
}

}  // namespace

Kind algorithm_kind() {
  std::vector<std::string_view> names;
  for (const AlgorithmFacts& algorithm : algorithms()) names.push_back(algorithm.name);
  const Kind word = word_kind(names);
  const auto read = [word](const Node& node, ParseContext& context) {
    if (node.json.is_string() && node.json.get<std::string>().contains('.')) {
      node.refuse(fmt::format(R"(name a plug-in as {{"file": {}}})", shown(node.json)));
    }
    return node.json.is_object() ? read_plug_in(node, context) : word.read(node, context);
  };
  return {read, any_of_schema({word.schema, plug_in_schema()}), {}, 0, word.words};
}

std::vector<Parameter> read_plug_ins(const Node& sweep, ParseContext& context) {
  const std::size_t earlier_faults = context.faults.count();
  for (const char* section : {"solvers", "fixed", "grid"}) {
    if (sweep.has(section)) find_plug_ins(sweep[section], false, context);
  }
  std::vector<Parameter> table = parameters();
  for (const auto& entry : context.plug_ins.values) {
    for (const AlgorithmConstant& constant : entry.second->facts().constants) {
      context.faults.attempt([&] { add_constant(table, *entry.second, constant); });
    }
  }
  // Without its constants, the rest would be misjudged.
  if (context.faults.count() > earlier_faults) context.faults.throw_if_any();
  // A design's dimensions follow this order, which must not depend on the plug-ins' text.
  std::ranges::sort(table.begin() + std::ssize(parameters()), table.end(), {}, &Parameter::name);
  return table;
}

void compile_plug_ins(const Sweep& sweep, const std::vector<fs::path>& files, const fs::path& frozen_in) {
  for (const std::shared_ptr<PlugIn>& plug_in : sweep.plug_ins()) {
    if (!frozen_in.empty() && fs::exists(frozen_library(frozen_in, sweep, *plug_in, instruction_sets().front()))) {
      PlugInLibraries libraries;
      for (const std::string set : {"AVX-512", "AVX2", "NEON", "scalar"}) {
        if (const fs::path file = frozen_library(frozen_in, sweep, *plug_in, set); fs::exists(file))
          libraries[set] = read_input_file(file);
      }
      plug_in->load(std::move(libraries));
      continue;
    }
    std::vector<fs::path> candidates = files;
    if (!frozen_in.empty()) candidates.push_back(frozen_file(frozen_in, *plug_in, ".hpp"));
    const auto found = std::ranges::find_if(candidates, [&](const fs::path& file) {
      return fs::is_regular_file(file) && plug_in_text(file) == plug_in->source();
    });
    if (found != candidates.end())
      plug_in->load(PlugInCompiler(*found, plug_in->source()).libraries(sweep.dimensions()));
  }
}

std::map<fs::path, std::string> frozen_plug_ins(const Sweep& sweep, const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const std::shared_ptr<PlugIn>& plug_in : sweep.plug_ins()) {
    files[frozen_file(folder, *plug_in, ".hpp")] = plug_in->source();
    for (const auto& [set, library] : plug_in->libraries())
      files[frozen_library(folder, sweep, *plug_in, set)] = library;
  }
  return files;
}

}  // namespace icasweep
