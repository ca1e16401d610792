#include "sim/wildlife/changes.h"

#include "sim/dead.h"
#include "sim/lives.h"
#include "sim/wildlife/bodies.h"
#include "sim/wildlife/breeders.h"
#include "sim/wildlife/founders.h"
#include "sim/wildlife/groups.h"
#include "sim/wildlife/paths.h"

enum { PLACE = 1, HEADING = 2, HOME = 4 }; /* the pairs of columns that a group shares */

static bool can_stand(const es_sim *sim, int32_t row, es_vec at) {
    return es_terrain_contains(sim->terrain, at) &&
           es_suits_ground(sim->terrain, es_terrain_cell(sim->terrain, at),
                           sim->config.wild[sim->animals.species[row]].movement.swims);
}

static es_status remove_animals(es_sim *sim, const es_removals *doomed) {
    for (int64_t i = 0; i < doomed->count; i++)
        ES_TRY(es_count_death(sim, doomed->rows[i], doomed->cause, -1));
    ES_TRY(es_bury(sim));
    return es_update_groups(sim);
}

static es_status check_edit(const es_sim *sim, const es_edit *e) {
    const float *x = es_edited(e, "home_x"), *y = es_edited(e, "home_y");
    for (int32_t row = 0; row < e->table->count; row++)
        if (!(isnan(x[row]) && isnan(y[row])) && !es_terrain_contains(sim->terrain, (es_vec){x[row], y[row]}))
            return es_fail(ES_ERROR_VALUE,
                           "animals.home_x and home_y: (%g, %g) must be in the world, or both NaN", x[row],
                           y[row]);
    return es_check_life_edit(sim, e);
}

static bool differs(float a, float b) {
    return a != b && !(isnan(a) && isnan(b));
}

static void mark_edited(const es_sim *sim, const es_edit *e, int pair, const char *first,
                        const char *second) {
    const es_edit none = {.table = e->table};
    const float *x = es_edited(e, first), *y = es_edited(e, second), *old_x = es_edited(&none, first),
                *old_y = es_edited(&none, second);
    for (int32_t row = 0; row < e->table->count; row++)
        sim->animals.edited[row] |= differs(x[row], old_x[row]) || differs(y[row], old_y[row]) ? pair : 0;
}

static void note_edit(es_sim *sim, const es_edit *e) {
    const es_animals *a = &sim->animals;
    const float *age = es_edited(e, "age");
    mark_edited(sim, e, PLACE, "x", "y");
    mark_edited(sim, e, HEADING, "heading_x", "heading_y");
    mark_edited(sim, e, HOME, "home_x", "home_y");
    for (int32_t row = 0; row < a->table.count; row++)
        if (age[row] != a->age[row]) {
            a->born[row] = es_now(sim) - (int32_t)(age[row] / sim->config.dt + 0.5);
            a->weaned[row] = es_is_past_weaning(sim, row);
        }
}

/* All take the values of the oldest member whose values were changed. */
static void spread_to_group(const es_sim *sim, int pair, float *x, float *y) {
    const es_animals *a = &sim->animals;
    for (int32_t first = 0; first < a->table.count; first++) {
        es_row_span members = a->edited[first] & pair ? es_members_of(sim, first) : (es_row_span){0};
        int32_t source = first;
        ES_EACH_ROW (row, members)
            source = a->edited[row] & pair && es_is_older(a, row, source) ? row : source;
        ES_EACH_ROW (row, members) {
            x[row] = x[source];
            y[row] = y[source];
            a->edited[row] &= ~pair;
        }
    }
}

static es_status follow_ages(es_sim *sim) {
    es_set_all_ages(sim);
    es_forget_dates(sim);
    es_touch_all_groups(sim);
    return es_update_groups(sim);
}

static es_status follow_edit(es_sim *sim) {
    const es_animals *a = &sim->animals;
    spread_to_group(sim, PLACE, a->x, a->y);
    spread_to_group(sim, HEADING, a->heading_x, a->heading_y);
    spread_to_group(sim, HOME, a->home_x, a->home_y);
    for (int32_t row = 0; row < a->table.count; row++)
        a->settled[row] = !isnan(a->home_x[row]);
    ES_TRY(follow_ages(sim));
    return es_measure_all(sim);
}

const es_table_rules ES_WILD_ANIMAL_RULES = {
    .check_add = es_check_spawn,
    .add = es_release,
    .remove = remove_animals,
    .check_edit = check_edit,
    .before_edit = note_edit,
    .after_edit = follow_edit,
    .can_stand = can_stand,
};

es_status es_refit_wildlife(es_sim *sim) {
    const es_animals *a = &sim->animals;
    for (int32_t row = 0; row < a->table.count; row++)
        if (!can_stand(sim, row, es_place_of(a, row))) {
            es_vec land = es_terrain_nearest_land(sim->terrain, es_place_of(a, row));
            a->x[row] = land.x;
            a->y[row] = land.y;
        }
    return follow_ages(sim);
}
