#include "classroom/pages/concerns.hpp"

#include "classroom/words/words.hpp"

namespace kgrade {

void ConcernList::add(const Grade& grade, const Concern& concern) {
    ByWords& list = grade.score ? others_ : urgent_;
    list[words_for(concern)].push_back(&grade);
}

void ConcernList::add_remark(const Grade& grade, const std::string& words) { others_[words].push_back(&grade); }

std::vector<SharedConcern> ConcernList::entries() const {
    std::vector<SharedConcern> all;
    for (const ByWords* list : {&urgent_, &others_}) {
        for (const auto& [words, grades] : *list) all.push_back({words, grades});
    }
    return all;
}

}  // namespace kgrade
