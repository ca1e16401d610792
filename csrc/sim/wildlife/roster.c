#include "sim/wildlife/roster.h"

#include "sim/dead.h"

#include <string.h>

static bool clear_map(es_id_map *map, int32_t keys) {
    int bits = 64 - __builtin_clzll(2 * (uint64_t)keys + 8);
    map->shift = 64 - bits;
    map->entries.count = (size_t)1 << bits;
    if (!ES_RESERVE(map->entries, map->entries.count))
        return false;
    memset(map->entries.items, 0, map->entries.count * sizeof *map->entries.items);
    return true;
}

/* The entry of the row that has this id in a column; it is 0 if none is entered yet. */
static int32_t *entry_for(const es_id_map *map, const int64_t *column, int64_t id) {
    size_t at = (uint64_t)id * ES_GOLDEN >> map->shift;
    while (map->entries.items[at] && column[map->entries.items[at] - 1] != id)
        at = (at + 1) & (map->entries.count - 1);
    return &map->entries.items[at];
}

/* An edit of age or sex, or a change of `breeders`, can cost a breeder its place. */
static void note_breeder(const es_sim *sim, es_group *group, int32_t row) {
    const es_animals *a = &sim->animals;
    a->breeder[row] =
        es_breeds_in_pairs(sim, a->species[row]) && a->mature[row] && group->breeders[a->sex[row]] < 0;
    if (a->breeder[row])
        group->breeders[a->sex[row]] = row;
}

static void gather_groups(const es_sim *sim, es_roster *r) {
    const es_animals a = sim->animals;
    r->groups.count = 0;
    for (int32_t row = 0; row < a.table.count; row++) {
        int32_t *first = entry_for(&r->map, a.group, a.group[row]);
        if (*first == 0) {
            *first = row + 1;
            a.group_place[row] = (int32_t)r->groups.count;
            r->groups.items[r->groups.count++] = (es_group){.leader = row, .breeders = {-1, -1}};
        }
        es_group *group = &r->groups.items[a.group_place[row] = a.group_place[*first - 1]];
        if (group->size++ && es_is_older(&a, row, group->leader))
            group->leader = row;
        if (a.breeder[row])
            note_breeder(sim, group, row);
    }
}

/* Three counting sorts at once. Each list is filled from its end. */
static void list_rows(const es_sim *sim, es_roster *r) {
    const es_animals a = sim->animals;
    int32_t end = 0, leaders[ES_MAX_SPECIES] = {0};
    for (es_group *group = r->groups.items; group < r->groups.items + r->groups.count; group++) {
        group->first = end += group->size;
        leaders[a.species[group->leader]]++;
    }
    for (int s = 0, rows_end = 0, leaders_end = 0; s <= sim->config.species_count; s++) {
        bool exists = s < sim->config.species_count;
        r->rows_from[s] = rows_end += exists ? (int32_t)sim->counters.species[s].alive : 0;
        r->leaders_from[s] = leaders_end += exists ? leaders[s] : 0;
    }
    for (int32_t row = a.table.count - 1; row >= 0; row--) {
        es_group *group = &r->groups.items[a.group_place[row]];
        r->members.items[--group->first] = row;
        r->rows.items[--r->rows_from[a.species[row]]] = row;
        if (group->leader == row)
            r->leaders.items[--r->leaders_from[a.species[row]]] = row;
        a.group_size[row] = group->size;
        a.young[row] = 0;
        a.mother_row[row] = -1;
        a.orphan[row] = !a.weaned[row] & (a.mother[row] >= 0); /* until she is found */
    }
}

static bool find_mothers(const es_sim *sim, es_id_map *map, es_some members) {
    const es_animals *a = &sim->animals;
    if (!clear_map(map, members.count))
        return false;
    ES_EACH_ROW (row, members)
        *entry_for(map, a->id, a->id[row]) = row + 1;
    ES_EACH_ROW (row, members) {
        int32_t mother = a->orphan[row] ? *entry_for(map, a->id, a->mother[row]) - 1 : -1;
        if (mother >= 0) {
            a->mother_row[row] = mother;
            a->orphan[row] = 0;
            a->young[mother]++;
        }
    }
    return true;
}

static bool rebuild(const es_sim *sim, es_roster *r) {
    size_t room = (size_t)sim->animals.table.count + 1;
    if (!ES_RESERVE(r->groups, room) || !ES_RESERVE(r->members, room) || !ES_RESERVE(r->rows, room) ||
        !ES_RESERVE(r->leaders, room) || !clear_map(&r->map, sim->animals.table.count))
        return false;
    gather_groups(sim, r);
    list_rows(sim, r);
    for (const es_group *group = r->groups.items; group < r->groups.items + r->groups.count; group++)
        if (group->size > 1 && !find_mothers(sim, &r->map, es_members_of(sim, group)))
            return false;
    return true;
}

es_status es_update_roster(es_sim *sim) {
    es_roster *roster = &sim->wildlife.roster;
    if (roster->stale && !rebuild(sim, roster))
        return es_fail(ES_ERROR_MEMORY, "out of memory for the groups of %d animals",
                       sim->animals.table.count);
    roster->stale = false;
    return ES_OK;
}

es_status es_bury(es_sim *sim) {
    sim->wildlife.roster.stale |= sim->dead.count > 0;
    ES_TRY(es_remove_dead(sim));
    return es_update_roster(sim);
}

void es_enter_group(es_sim *sim, int32_t row, int32_t member) {
    const es_animals *a = &sim->animals;
    a->group[row] = a->group[member];
    a->x[row] = a->x[member];
    a->y[row] = a->y[member];
    a->heading_x[row] = a->heading_x[member];
    a->heading_y[row] = a->heading_y[member];
    a->settled[row] = a->settled[member];
    a->home_x[row] = a->home_x[member];
    a->home_y[row] = a->home_y[member];
    a->handling_left[row] = a->handling_left[member];
    sim->wildlife.roster.stale = true;
}

void es_found_group(es_sim *sim, int32_t row) {
    const es_animals *a = &sim->animals;
    a->group[row] = sim->counters.groups_made++;
    a->settled[row] = 0;
    a->home_x[row] = a->home_y[row] = NAN;
    a->handling_left[row] = 0;
    sim->wildlife.roster.stale = true;
}
