/* Who is in which group and species, and the columns that follow from that. */
#ifndef ES_WILDLIFE_ROSTER_H
#define ES_WILDLIFE_ROSTER_H

#include "sim/state.h"

/* Some rising rows. */
typedef struct {
    const int32_t *rows;
    int32_t count;
} es_some;

/* Follows births, deaths and changes of groups, if there were any: it sets group_size, young and orphan. */
es_status es_update_roster(es_sim *sim);

static inline es_some es_animals_of(const es_sim *sim, int species) {
    const es_roster *r = &sim->wildlife.roster;
    return (es_some){r->rows.items + r->rows_from[species],
                     r->rows_from[species + 1] - r->rows_from[species]};
}

/* Those that were appended last. */
static inline es_some es_newest_of(const es_sim *sim, int species, int32_t count) {
    es_some all = es_animals_of(sim, species);
    return (es_some){all.rows + all.count - count, count};
}

static inline es_some es_leaders_of(const es_sim *sim, int species) {
    const es_roster *r = &sim->wildlife.roster;
    return (es_some){r->leaders.items + r->leaders_from[species],
                     r->leaders_from[species + 1] - r->leaders_from[species]};
}

static inline es_group *es_group_of(const es_sim *sim, int32_t row) {
    return &sim->wildlife.roster.groups.items[sim->animals.group_place[row]];
}

static inline es_some es_members_of(const es_sim *sim, const es_group *group) {
    return (es_some){sim->wildlife.roster.members.items + group->first, group->size};
}

static inline bool es_breeds_in_pairs(const es_sim *sim, int species) {
    return sim->config.wild[species].groups.breeders == ES_PAIR_BREEDS;
}

static inline bool es_is_older(const es_animals *a, int32_t row, int32_t other) {
    return a->born[row] != a->born[other] ? a->born[row] < a->born[other] : a->id[row] < a->id[other];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is declared here. */
#define ES_EACH_ROW(row, some)                                                                               \
    for (es_some row##_left = (some); row##_left.count > 0; row##_left.count = 0)                            \
        for (int32_t row; row##_left.count-- > 0 && (row = *row##_left.rows++, true);)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Removes the dead, and updates the roster. */
es_status es_bury(es_sim *sim);
/* Gives an animal the group, place, heading, home and handling time of another. */
void es_enter_group(es_sim *sim, int32_t row, int32_t member);
/* Makes an animal an unsettled group of its own. */
void es_found_group(es_sim *sim, int32_t row);

#endif
