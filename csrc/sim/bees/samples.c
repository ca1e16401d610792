#include "sim/bees/samples.h"

#include "sim/logs.h"

ES_DECLARATIONS(TRIPS, es_trip_log, ES_TRIP_COLUMNS);
ES_DECLARATIONS(POLLINATION, es_pollination_log, ES_POLLINATION_COLUMNS);

es_status es_record_trip(es_sim *sim, int32_t row, double efficiency, float circuits) {
    if (sim->recorder == NULL || !sim->recorder->keeps_trips)
        return ES_OK;
    const es_bees *b = &sim->bees;
    es_trip_log *log = &sim->recorder->trips;
    bool found = b->visits[row] > 0;
    es_vec patch = found ? (es_vec){b->patch_x[row], b->patch_y[row]} : (es_vec){NAN, NAN};
    int32_t entry;
    ES_TRY(es_log_append(sim->recorder, &log->table, 1, &entry));
    log->time[entry] = es_time(sim);
    log->left[entry] = es_seconds(sim, b->left[row]);
    log->bee[entry] = b->id[row];
    log->hive[entry] = b->hive[row];
    log->task[entry] = b->task[row];
    log->plant[entry] = found ? b->plant[row] : ES_NO_PLANT;
    log->x[entry] = patch.x;
    log->y[entry] = patch.y;
    log->distance[entry] = sqrtf(es_distance2(patch, es_hive_place(sim, es_home_of(sim, row))));
    log->visits[entry] = b->visits[row];
    log->sugar[entry] = (float)b->sugar[row];
    log->pollen[entry] = b->pollen[row];
    log->cost[entry] = (float)b->cost[row];
    log->efficiency[entry] = (float)efficiency;
    log->circuits[entry] = circuits;
    log->followers[entry] = b->followers[row];
    return ES_OK;
}

static es_status sample_pollination(const es_sim *sim) {
    es_pollination_log *log = &sim->recorder->pollination;
    const es_flowers f = sim->flowers;
    int32_t first, species = sim->config.plant_count;
    ES_TRY(es_log_append(sim->recorder, &log->table, species, &first));
    for (int32_t at = first; at < first + species; at++) {
        log->time[at] = es_time(sim);
        log->plant[at] = (uint8_t)(at - first);
        log->plants[at] = log->foragers[at] = 0;
        log->visits[at] = sim->counters.visits_to_removed[at - first];
        log->pollinated[at] = log->nectar[at] = 0;
    }
    for (int32_t row = 0; row < f.table.count; row++) {
        int32_t at = first + f.species[row];
        log->plants[at]++;
        log->visits[at] += f.visits[row];
        log->pollinated[at] += f.pollinated[row];
        log->nectar[at] += f.nectar[row];
    }
    for (int32_t row = 0; row < sim->bees.table.count; row++)
        if (sim->bees.plant[row] < species)
            log->foragers[first + sim->bees.plant[row]]++;
    for (int32_t at = first; at < first + species; at++)
        log->pollinated[at] = log->plants[at] ? log->pollinated[at] / (double)log->plants[at] : NAN;
    return ES_OK;
}

static es_status sample_colonies(es_sim *sim) {
    ES_TRY(es_log_table(sim, &sim->recorder->colonies));
    return sample_pollination(sim);
}

static es_status sample_plants(es_sim *sim) {
    return es_log_table(sim, &sim->recorder->plants);
}

es_status es_start_bee_logs(es_sim *sim, const es_recording *recording) {
    es_recorder *r = sim->recorder;
    r->keeps_trips = recording->trips;
    r->counts_plants = recording->counts > 0;
    ES_TRY(es_add_log(r, &r->trips.table, "bees/trips", TRIPS));
    ES_TRY(es_add_log(r, &r->pollination.table, "bees/pollination", POLLINATION));
    ES_TRY(es_add_census(r, &r->colonies, "bees/colonies", &sim->hives.table));
    ES_TRY(es_add_census(r, &r->plants, "bees/plants", &sim->flowers.table));
    ES_TRY(es_add_sampler(r, sample_colonies, recording->counts, recording));
    return es_add_sampler(r, sample_plants, r->counts_plants ? INT64_MAX : 0,
                          recording); /* only at the ends */
}

es_status es_remove_flower(es_sim *sim, int32_t row) {
    es_recorder *recorder = sim->recorder;
    if (recorder && recorder->counts_plants)
        ES_TRY(es_log_rows(sim, &recorder->plants, (es_range){row, row + 1}));
    sim->counters.visits_to_removed[sim->flowers.species[row]] += sim->flowers.visits[row];
    es_table_remove(&sim->flowers.table, row);
    return ES_OK;
}
