#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "system/csv.hpp"

namespace kgrade {

struct Enrolled {
    std::vector<std::string> ids;  ///< The system's own first; then student numbers, logins and addresses.
    std::string name;
    std::string group;
    std::string submitted;
};

/// Canvas's gradebook, Moodle's worksheet or list of participants, Gradescope's roster, GitHub Classroom's grades, or
/// any table with a column of ids.
class Roster {
public:
    Roster() = default;
    explicit Roster(const TextFile& file);

    [[nodiscard]] const std::vector<Enrolled>& people() const { return people_; }
    /// Null unless exactly one fits. A first id goes before another's second.
    [[nodiscard]] const Enrolled* by_id(std::string_view id) const;
    [[nodiscard]] const Enrolled* by_name(std::string_view name) const;

private:
    /// Places in `people_`, by key.
    using Index = std::map<std::string, std::set<std::size_t>>;

    void add(Enrolled person);
    [[nodiscard]] const Enrolled* only_one(const Index& index, const std::string& key) const;

    std::vector<Enrolled> people_;
    std::map<std::string, std::size_t> first_ids_;
    Index other_ids_;
    Index names_;
};

bool is_roster_header(const CsvRow& row);
/// The person in a row. No ids means that it is one of Canvas's rows about the columns.
Enrolled person_in(const CsvRow& row, const CsvRow& header);

}  // namespace kgrade
