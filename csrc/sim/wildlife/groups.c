#include "sim/wildlife/groups.h"

#include "sim/dead.h"

/* The last rows move into the places of the dead, so their groups change too. */
es_status es_bury(es_sim *sim) {
    for (int32_t i = 0; i < (int32_t)sim->dead.count; i++) {
        es_touch_group(sim, sim->dead.items[i]);
        es_touch_group(sim, sim->animals.table.count - 1 - i);
    }
    ES_TRY(es_remove_dead(sim));
    return es_update_roster(sim);
}

void es_enter_group(es_sim *sim, int32_t row, int32_t member) {
    const es_animals *a = &sim->animals;
    es_touch_group(sim, row);
    es_touch_group(sim, member);
    a->group[row] = a->group[member];
    a->x[row] = a->x[member];
    a->y[row] = a->y[member];
    a->heading_x[row] = a->heading_x[member];
    a->heading_y[row] = a->heading_y[member];
    a->settled[row] = a->settled[member];
    a->home_x[row] = a->home_x[member];
    a->home_y[row] = a->home_y[member];
    a->handling_left[row] = a->handling_left[member];
}

void es_found_group(es_sim *sim, int32_t row) {
    const es_animals *a = &sim->animals;
    es_touch_group(sim, row);
    a->group[row] = sim->counters.groups_made++;
    a->settled[row] = 0;
    a->home_x[row] = a->home_y[row] = NAN;
    a->handling_left[row] = 0;
}
