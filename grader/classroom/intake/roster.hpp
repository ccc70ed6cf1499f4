#pragma once

#include <map>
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
    Roster(std::string_view bytes, const std::string& file);

    [[nodiscard]] const std::vector<Enrolled>& people() const { return people_; }
    /// Null unless exactly one fits. A first id goes before another's second.
    [[nodiscard]] const Enrolled* by_id(std::string_view id) const;
    [[nodiscard]] const Enrolled* by_name(std::string_view name) const;

private:
    std::vector<Enrolled> people_;
    std::map<std::string, std::size_t> first_ids_;
    std::multimap<std::string, std::size_t> other_ids_;
    std::multimap<std::string, std::size_t> names_;
};

bool is_roster_header(const CsvRow& row);
/// The person in a row. No ids means that it is one of Canvas's rows about the columns.
Enrolled person_in(const CsvRow& row, const CsvRow& header);

}  // namespace kgrade
