#pragma once

#include <deque>
#include <map>

#include "elfembed/composed_object.h"

namespace opkg {

// Collects several files for one object. Each gets the section, the alignment and the symbols that
// an object of its own would give it.
class GroupObject {
 public:
  // The object is never longer than kComposedObjectRoom and this for each of its files.
  static uint64_t room_for(std::string_view alias, uint64_t size);

  void add(PayloadObject file, Bytes bytes);
  void write(WriteBuffer& out) const;
  // Keeps its memory for the next group.
  void clear();

 private:
  struct Section {
    SectionKind kind;
    std::string content;
  };
  struct Place {
    std::string_view section;
    uint64_t offset;
  };

  uint16_t machine_ = 0;
  std::map<std::string_view, Section> sections_;
  std::map<std::string, Place> places_;  // by content symbol
  std::deque<std::string> alias_names_;
  std::vector<ComposedObject::Symbol> symbols_;
};

}  // namespace opkg
