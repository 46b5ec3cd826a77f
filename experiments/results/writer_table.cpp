#include "experiments/results/writer_table.hpp"

#include <cstring>

namespace icasweep::writer_table {
namespace {

constexpr std::size_t rows = 64;
constexpr std::size_t text_length = 96;

// Calls `visit(name, field)` for each column.
template <class Visitor>
void for_each_column(const Visitor& visit) {
  visit(group + "/started", &WriterRecord::started);
  visit(group + "/build", &WriterRecord::build);
  visit(group + "/host", &WriterRecord::host);
  visit(group + "/workers", &WriterRecord::workers);
  visit(group + "/wall_seconds", &WriterRecord::wall_seconds);
  visit(group + "/results", &WriterRecord::results);
}

// Text is stored as characters padded with NUL, since HDF5's strings of any length cannot be overwritten in place.
template <class Field>
using Stored = std::conditional_t<std::same_as<Field, std::string>, char,
                                  std::conditional_t<std::integral<Field>, std::int64_t, double>>;

template <class Field>
constexpr std::size_t column_length = std::same_as<Field, std::string> ? rows * text_length : rows;

template <class Field>
std::vector<Stored<Field>> column_of(const std::vector<WriterRecord>& records, Field WriterRecord::* field) {
  std::vector<Stored<Field>> column(column_length<Field>);
  for (std::size_t row = 0; row < records.size(); ++row) {
    if constexpr (std::same_as<Field, std::string>) {
      (records[row].*field).copy(&column[row * text_length], text_length);
    } else {
      column[row] = records[row].*field;
    }
  }
  return column;
}

}  // namespace

std::int64_t bytes() {
  std::int64_t total = 0;
  for_each_column([&]<class Field>(const std::string&, Field WriterRecord::*) {
    total += column_length<Field> * sizeof(Stored<Field>);
  });
  return total;
}

void define(LabelledWriter& file, const std::vector<WriterRecord>& records) {
  const std::string writer = group + "/writer";
  const std::string character = group + "/character";
  file.add_dimension(writer, rows);
  file.add_dimension(character, text_length);
  for_each_column([&]<class Field>(const std::string& name, Field WriterRecord::* field) {
    constexpr bool is_text = std::same_as<Field, std::string>;
    file.add_values(name, is_text ? std::vector{writer, character} : std::vector{writer}, column_of(records, field));
    if (is_text) file.set_attribute(name, "_Encoding", "utf-8");  // has xarray join the characters
  });
}

std::vector<std::string> contents() {
  std::vector<std::string> names{group + "/writer", group + "/character"};
  for_each_column([&](const std::string& name, auto) { names.insert(names.end(), {name, name + "@_Encoding"}); });
  return names;
}

std::vector<WriterRecord> read(const LabelledReader& file) {
  if (!file.contains(group)) return {};  // xarray leaves groups out of a copy
  std::vector<WriterRecord> records(rows);
  for_each_column([&]<class Field>(const std::string& name, Field WriterRecord::* field) {
    std::vector<Stored<Field>> column = file.read_all<Stored<Field>>(name);
    column.resize(column_length<Field>);
    for (std::size_t row = 0; row < rows; ++row) {
      if constexpr (std::same_as<Field, std::string>) {
        const char* text = &column[row * text_length];
        (records[row].*field).assign(text, strnlen(text, text_length));
      } else {
        records[row].*field = static_cast<Field>(column[row]);
      }
    }
  });
  std::erase_if(records, [](const WriterRecord& record) { return record.started.empty(); });
  return records;
}

bool has_plain_arrays(const LabelledReader& file) {
  bool all = file.contains(group);
  for_each_column([&]<class Field>(const std::string& name, Field WriterRecord::*) {
    all = all && file.offset<Stored<Field>>(name) && file.read_all<Stored<Field>>(name).size() == column_length<Field>;
  });
  return all;
}

void append(std::vector<WriterRecord>& records, WriterRecord record) {
  if (records.size() == rows) records.erase(records.begin() + 1);
  records.push_back(std::move(record));
}

void overwrite(const LabelledReader& file, const RawFile& bytes, const std::vector<WriterRecord>& records) {
  for_each_column([&]<class Field>(const std::string& name, Field WriterRecord::* field) {
    const std::vector<Stored<Field>> column = column_of(records, field);
    bytes.write(std::as_bytes(std::span(column)), file.offset<Stored<Field>>(name).value());
  });
}

}  // namespace icasweep::writer_table
