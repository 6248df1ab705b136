#pragma once

#include "output/transaction.h"
#include "package/wheel_record.h"

namespace opkg {

// The RECORD files of the Python packages that a job's folders lie in.
//
// pip removes and upgrades a package by its RECORD. A file that RECORD lacks would stay behind, and
// be mixed into the next version. So a job that changes a vendor there changes RECORD with it, in
// the same transaction. For a folder outside any Python package, this class does nothing.
class PipRecords {
 public:
  // Reads the records of the packages that this folder lies in. Throws an Error if one is damaged,
  // or if this user cannot change it.
  void find_owners(const std::string& folder);

  // Accepts a file that pip put there, and that is unchanged.
  OldFolder::Proof proof() const;

  // Notes that one of the folders will hold the files that `fresh` holds now. If `fresh` is empty
  // text, the folder will be gone.
  void note_folder(const std::string& folder, const std::string& fresh);
  // Notes that the job writes this file beside one of the folders. Others edit it too, so it is
  // listed without a hash.
  void note_shared_file(const std::string& folder, const std::string& path);
  void write(Transaction& transaction) const;

 private:
  struct Record {
    std::string site;  // the real folder at which its paths start
    FileStamp as_read;
    std::map<std::string, RecordRow, std::less<>> old_rows;
    std::map<std::string, RecordRow, std::less<>> rows;
  };

  // Many vendors may lie below one folder, which is listed only once.
  std::map<std::string, Strings> records_by_site_;
  std::map<std::string, Record> records_;               // by path
  std::map<std::string, std::vector<Record*>> owners_;  // by folder
};

}  // namespace opkg
