#include "sim/wildlife/roster.h"

#include <string.h>

enum { SCANNED_GROUP = 8 }; /* up to this size, mothers are found with no hash table */

void es_touch_group(es_sim *sim, int32_t row) {
    es_roster *r = &sim->wildlife.roster;
    if (row >= r->known || es_has_bit(&r->touched, row))
        return;
    ES_EACH_ROW (member, es_members_of(sim, row))
        es_put_bit(&r->touched, member, true);
    r->stale = true;
}

void es_touch_all_groups(es_sim *sim) {
    es_roster *r = &sim->wildlife.roster;
    r->known = 0;
    r->members.count = 0;
    r->stale = true;
}

es_row_span es_touched_rows(es_sim *sim) {
    const es_roster *r = &sim->wildlife.roster;
    int32_t *end = r->touched_rows.items;
    for (size_t word = 0; word < r->touched.count; word++)
        end = r->touched.items[word] ? es_list_bits(end, word, r->touched.items[word]) : end;
    return (es_row_span){r->touched_rows.items, (int32_t)(end - r->touched_rows.items)};
}

es_row_span es_list_species(es_sim *sim, int species, int rank) {
    const es_bitset *leads = &sim->wildlife.roster.leads;
    es_species_roster *own = &sim->wildlife.roster.species[species];
    es_rows *list = &own->lists[rank];
    if (!own->listed[rank]) {
        int32_t *end = list->items;
        for (size_t word = 0; word < own->rows.count; word++) {
            uint64_t ranked = rank == ES_LEADERS     ? leads->items[word]
                              : rank == ES_FOLLOWERS ? ~leads->items[word]
                                                     : UINT64_MAX;
            end = es_list_bits(end, word, own->rows.items[word] & ranked);
        }
        list->count = end - list->items;
        own->listed[rank] = true;
    }
    return (es_row_span){list->items, (int32_t)list->count};
}

/* ---- Going through the touched groups ---- */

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

/* Leaves each row with its group's first row, and that with the group's size and, for now, its leader. */
static void gather_groups(const es_sim *sim, const es_id_map *map, es_row_span rows) {
    const es_animals a = sim->animals;
    ES_EACH_ROW (row, rows) {
        int32_t *entry = entry_for(map, a.group, a.group[row]);
        *entry = *entry ? *entry : row + 1;
        int32_t first = a.leader_row[row] = *entry - 1;
        a.group_size[first] = first == row ? 1 : a.group_size[first] + 1;
        if (first == row || es_is_older(&a, row, a.members_from[first]))
            a.members_from[first] = row;
    }
}

static void name_leaders(const es_sim *sim, es_row_span rows) {
    const es_animals a = sim->animals;
    ES_EACH_ROW (row, rows) {
        a.group_size[row] = a.group_size[a.leader_row[row]];
        a.leader_row[row] = a.members_from[a.leader_row[row]];
        a.breeder_sexes[row] = 0;
        a.young[row] = 0;
        a.mother_row[row] = -1;
        a.orphan[row] = !a.weaned[row] & (a.mother[row] >= 0); /* until she is found */
    }
}

/* An edit of age or sex, or a change of `breeders`, can cost a breeder its place. */
static void note_breeder(const es_sim *sim, int32_t row) {
    const es_animals *a = &sim->animals;
    int32_t leader = a->leader_row[row];
    a->breeder[row] =
        es_breeds_in_pairs(sim, a->species[row]) && a->mature[row] && !es_has_breeder(a, leader, a->sex[row]);
    a->breeder_sexes[leader] |= a->breeder[row] << a->sex[row];
}

/* A counting sort, which fills each list from its end. */
static void list_members(const es_sim *sim, es_rows *members, es_row_span rows) {
    const es_animals a = sim->animals;
    ES_EACH_ROW (row, rows) {
        if (a.leader_row[row] == row && a.group_size[row] > 1)
            a.members_from[row] = (int32_t)(members->count += a.group_size[row]);
        if (a.breeder[row])
            note_breeder(sim, row);
    }
    for (const int32_t *row = rows.rows + rows.count; row-- > rows.rows;)
        if (a.group_size[*row] > 1)
            members->items[--a.members_from[a.leader_row[*row]]] = *row;
}

static int32_t row_with_id(const es_animals *a, es_row_span members, int64_t id) {
    int32_t found = -1;
    ES_EACH_ROW (row, members)
        found = a->id[row] == id ? row : found;
    return found;
}

static bool find_mothers(const es_animals *a, es_id_map *map, es_row_span members) {
    bool scanned = members.count <= SCANNED_GROUP;
    if (!scanned && !clear_map(map, members.count))
        return false;
    ES_EACH_ROW (row, scanned ? (es_row_span){0} : members)
        *entry_for(map, a->id, a->id[row]) = row + 1;
    ES_EACH_ROW (row, members) {
        if (!a->orphan[row])
            continue;
        int32_t mother =
            scanned ? row_with_id(a, members, a->mother[row]) : *entry_for(map, a->id, a->mother[row]) - 1;
        if (mother >= 0) {
            a->mother_row[row] = mother;
            a->orphan[row] = 0;
            a->young[mother]++;
        }
    }
    return true;
}

static bool regroup(const es_sim *sim, es_roster *r, es_row_span rows) {
    const es_animals *a = &sim->animals;
    if (!ES_RESERVE(r->members, r->members.count + rows.count) || !clear_map(&r->map, rows.count))
        return false;
    gather_groups(sim, &r->map, rows);
    name_leaders(sim, rows);
    list_members(sim, &r->members, rows);
    ES_EACH_ROW (row, rows)
        if (a->leader_row[row] == row && a->group_size[row] > 1 &&
            !find_mothers(a, &r->map, es_members_of(sim, row)))
            return false;
    return true;
}

/* ---- The sets ---- */

/* Takes the touched rows out of a species, and makes room for its lists. */
static bool clear_touched(const es_sim *sim, es_roster *r, int species) {
    es_species_roster *own = &r->species[species];
    bool fits = es_fit_bits(&own->rows, sim->animals.table.count);
    for (size_t word = 0; fits && word < own->rows.count; word++)
        own->rows.items[word] &= ~r->touched.items[word];
    for (int rank = 0; rank < ES_RANKS; rank++) {
        fits &= ES_RESERVE(own->lists[rank], (size_t)sim->counters.species[species].alive + ES_SPARE_ROWS);
        own->listed[rank] = false;
    }
    return fits;
}

static bool rebuild(es_sim *sim, es_roster *r) {
    const es_animals *a = &sim->animals;
    if (r->members.count > (size_t)a->table.count) /* too much has been left behind */
        es_touch_all_groups(sim);
    bool fits = es_fit_bits(&r->touched, a->table.count) && es_fit_bits(&r->leads, a->table.count) &&
                ES_RESERVE(r->touched_rows, (size_t)a->table.count + ES_SPARE_ROWS);
    for (int32_t row = r->known; fits && row < a->table.count; row++)
        es_put_bit(&r->touched, row, true);
    for (int s = 0; fits && s < sim->config.species_count; s++)
        fits = clear_touched(sim, r, s);
    es_row_span rows = fits ? es_touched_rows(sim) : (es_row_span){0};
    if (!fits || !regroup(sim, r, rows))
        return false;
    ES_EACH_ROW (row, rows) {
        es_put_bit(&r->species[a->species[row]].rows, row, true);
        es_put_bit(&r->leads, row, a->leader_row[row] == row);
    }
    memset(r->touched.items, 0, r->touched.count * sizeof *r->touched.items);
    return true;
}

es_status es_update_roster(es_sim *sim) {
    es_roster *roster = &sim->wildlife.roster;
    int32_t count = sim->animals.table.count;
    if ((roster->stale || roster->known != count) && !rebuild(sim, roster))
        return es_fail(ES_ERROR_MEMORY, "out of memory for the groups of %d animals", count);
    roster->known = count;
    roster->stale = false;
    return ES_OK;
}

void es_free_roster(es_roster *roster) {
    for (es_species_roster *own = roster->species; own < roster->species + ES_MAX_SPECIES; own++) {
        free(own->rows.items);
        for (int rank = 0; rank < ES_RANKS; rank++)
            free(own->lists[rank].items);
    }
    free(roster->touched.items);
    free(roster->leads.items);
    free(roster->members.items);
    free(roster->touched_rows.items);
    free(roster->map.entries.items);
}
