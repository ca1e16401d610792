/* Takes in a saved state. Nothing in it is trusted: whatever a step uses as an index is checked here. */
#include "sim/sim.h"

#include <string.h>

#define MOST_COUNTED INT64_C(999999999999)

es_status es_restore_timer(es_sim *sim, const char *name) {
    if (strcmp(name, "mates_from") != 0 && strcmp(name, "hunts_from") != 0)
        return es_fail(ES_ERROR_VALUE, "animals have no column '%s'", name);
    return es_table_enable(&sim->animals.table, ES_ANIMALS, name, 1);
}

es_status es_restore_table(es_sim *sim, int32_t table, int64_t rows, const void *const *values) {
    if (es_sim_table(sim, table) == NULL || sim->tables[table]->count || rows < 0)
        return es_fail(ES_ERROR_VALUE, "only an empty table can be restored");
    es_table *target = sim->tables[table];
    ES_TRY(es_begin_change(sim));
    ES_TRY(es_table_append(target, rows));
    sim->broken = true; /* until its values are in */
    for (int c = 0; c < target->column_count && rows; c++) {
        const es_column *column = &target->columns[c];
        if (column->info.scratch)
            continue;
        ES_TRY(es_table_check(target, c, values[c], target->count));
        memcpy(column->data, values[c], column->row_bytes * rows);
    }
    sim->broken = false;
    return ES_OK;
}

static es_status check_counters(const es_counters *c) {
    /* Every field after the seed is a count. */
    int64_t counts[sizeof *c / sizeof(int64_t)];
    memcpy(counts, c, sizeof counts);
    for (size_t i = 1; i < sizeof counts / sizeof *counts; i++)
        if (counts[i] < 0 || counts[i] > INT64_MAX >> 10)
            return es_fail(ES_ERROR_VALUE, "a counter holds %lld", (long long)counts[i]);
    if (c->steps > ES_MAX_STEPS || c->animals_made > MOST_COUNTED)
        return es_fail(ES_ERROR_VALUE, "the count of steps or of animals is out of range");
    return ES_OK;
}

static int compare_ids(const void *a, const void *b) {
    return ES_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static es_status check_entities(const es_sim *sim, const es_table *table, int64_t first_id, int64_t made) {
    if (table != &sim->bees.table)
        ES_TRY(es_check_walkable(sim, table->count, es_xs(table), es_ys(table)));
    int64_t *ids = malloc(table->count * sizeof *ids + 1);
    if (ids == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the ids of %s", table->name);
    qsort(memcpy(ids, es_ids(table), table->count * sizeof *ids), table->count, sizeof *ids, compare_ids);
    bool valid = true;
    for (int32_t i = 0; i < table->count; i++)
        valid &= ids[i] > (i ? ids[i - 1] : first_id - 1) && ids[i] < first_id + made;
    free(ids);
    return valid ? ES_OK : es_fail(ES_ERROR_VALUE, "%s has an id twice, or one never given out", table->name);
}

static es_status check_sire(const es_sim *sim, int32_t row) {
    const float *genes = sim->animals.sire_genes + (size_t)row * sim->config.gene_count;
    for (int g = 0; g < sim->config.gene_count; g++)
        ES_TRY(es_table_check(&sim->animals.table, sim->gene_columns[g], &genes[g], 1));
    return ES_OK;
}

static es_status check_animals(const es_sim *sim) {
    const es_animals *a = &sim->animals;
    int64_t alive[ES_MAX_SPECIES] = {0};
    for (int32_t row = 0; row < a->table.count; row++) {
        if (a->species[row] >= sim->config.species_count || a->born[row] > es_now(sim) ||
            !es_terrain_contains(sim->terrain, (es_vec){a->goal_x[row], a->goal_y[row]}))
            return es_fail(ES_ERROR_VALUE, "animals: row %d has an impossible species, birth or goal", row);
        ES_TRY(a->pregnant[row] ? check_sire(sim, row) : ES_OK);
        alive[a->species[row]]++;
    }
    for (int s = 0; s < ES_MAX_SPECIES; s++)
        if (alive[s] != sim->counters.species[s].alive)
            return es_fail(ES_ERROR_VALUE, "the count of species %d differs from its rows", s);
    ES_TRY(es_check_memory(sim, "water_memory", a->water_memory, sim->water_slots));
    return es_check_memory(sim, "food_memory", a->food_memory, sim->food_slots);
}

static es_status check_food(const es_sim *sim) {
    ES_TRY(check_entities(sim, &sim->bushes.table, ES_FIRST_BUSH_ID, sim->counters.bushes_made));
    ES_TRY(check_entities(sim, &sim->carrots.table, ES_FIRST_CARROT_ID, sim->counters.carrots_made));
    ES_TRY(check_entities(sim, &sim->carcasses.table, 0, sim->counters.animals_made));
    for (int32_t row = 0; row < sim->carcasses.table.count; row++)
        if (sim->carcasses.species[row] >= sim->config.species_count)
            return es_fail(ES_ERROR_VALUE, "carcasses: row %d has an unknown species", row);
    if (sim->grass.table.count != es_grass_patches(sim))
        return es_fail(ES_ERROR_VALUE, "the patches of grass do not cover the world");
    return ES_OK;
}

static es_status check_state(const es_sim *sim) {
    ES_TRY(check_counters(&sim->counters));
    ES_TRY(check_entities(sim, &sim->animals.table, 0, sim->counters.animals_made));
    ES_TRY(check_animals(sim));
    ES_TRY(check_food(sim));
    ES_TRY(check_entities(sim, &sim->bees.table, ES_FIRST_BEE_ID, sim->counters.bees_made));
    ES_TRY(check_entities(sim, &sim->hives.table, ES_FIRST_HIVE_ID, sim->counters.hives_made));
    ES_TRY(check_entities(sim, &sim->flowers.table, ES_FIRST_FLOWER_ID, sim->counters.flowers_made));
    return es_check_bee_state(sim);
}

es_status es_restore_finish(es_sim *sim, const es_counters *counters) {
    ES_TRY(es_begin_change(sim));
    sim->counters = *counters;
    ES_TRY(es_end_change(sim, check_state(sim)));
    es_forget_caches(sim);
    return es_end_change(sim, es_refit_bees(sim));
}
