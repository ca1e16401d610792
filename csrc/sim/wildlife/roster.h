/* Who is in which group and species, and the columns that follow from that. */
#ifndef ES_WILDLIFE_ROSTER_H
#define ES_WILDLIFE_ROSTER_H

#include "sim/state.h"

/* Some rising rows. */
typedef struct {
    const int32_t *rows;
    int32_t count;
} es_row_span;

/* Notes that an animal's group is about to change. Only such groups are gone through again. */
void es_touch_group(es_sim *sim, int32_t row);
void es_touch_all_groups(es_sim *sim);
/* The members of those groups. */
es_row_span es_touched_rows(es_sim *sim);
/* Follows births, deaths and changes of groups: it sets group_size, young and orphan. */
es_status es_update_roster(es_sim *sim);
void es_free_roster(es_roster *roster);

/* These are as of the last update. Only the main thread may ask for them. */
es_row_span es_list_species(es_sim *sim, int species, int rank);

static inline es_row_span es_animals_of(es_sim *sim, int species) {
    return es_list_species(sim, species, ES_EVERYONE);
}

static inline es_row_span es_leaders_of(es_sim *sim, int species) {
    return es_list_species(sim, species, ES_LEADERS);
}

/* Those that were appended last. */
static inline es_row_span es_newest_of(es_sim *sim, int species, int32_t count) {
    es_row_span all = es_animals_of(sim, species);
    return (es_row_span){all.rows + all.count - count, count};
}

/* Of the group that an animal is in. */
static inline es_row_span es_members_of(const es_sim *sim, int32_t row) {
    const es_animals *a = &sim->animals;
    int32_t size = a->group_size[row];
    const int32_t *leader = &a->leader_row[row];
    return (es_row_span){size > 1 ? sim->wildlife.roster.members.items + a->members_from[*leader] : leader,
                         size};
}

static inline bool es_has_breeder(const es_animals *a, int32_t leader, int sex) {
    return a->breeder_sexes[leader] >> sex & 1;
}

static inline bool es_breeds_in_pairs(const es_sim *sim, int species) {
    return sim->config.wild[species].groups.breeders == ES_PAIR_BREEDS;
}

static inline bool es_is_older(const es_animals *a, int32_t row, int32_t other) {
    return a->born[row] != a->born[other] ? a->born[row] < a->born[other] : a->id[row] < a->id[other];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is declared here. */
#define ES_EACH_ROW(row, span)                                                                               \
    for (es_row_span row##_left = (span); row##_left.count > 0; row##_left.count = 0)                        \
        for (int32_t row; row##_left.count-- > 0 && (row = *row##_left.rows++, true);)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
