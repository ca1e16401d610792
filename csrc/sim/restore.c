/* Takes in a saved state. Nothing in it is trusted: whatever a step uses as an index is checked here. */
#include "sim/state.h"

#include <string.h>

#define MOST_COUNTED INT64_C(999999999999)

static es_status check_empty(const es_sim *sim, int32_t table) {
    bool empty = es_sim_uses_table(sim, table) && sim->tables[table]->count == 0;
    return empty ? ES_OK : es_fail(ES_ERROR_VALUE, "only an empty table that is in use can be restored");
}

es_status es_restore_column(es_sim *sim, int32_t table, const char *name) {
    ES_TRY(check_empty(sim, table));
    const es_column_info *info =
        es_find_declaration(sim->tables[table]->declarations, sim->config.model, name);
    if (info == NULL || info->when == NULL)
        return es_fail(ES_ERROR_VALUE, "the column %s.%s is unknown", sim->tables[table]->name, name);
    return es_table_enable(sim->tables[table], name, es_max_int(info->width, 1));
}

es_status es_restore_table(es_sim *sim, int32_t table, int64_t rows, const void *const *values) {
    ES_TRY(check_empty(sim, table));
    if (rows < 0)
        return es_fail(ES_ERROR_VALUE, "a table cannot have %lld rows", (long long)rows);
    es_table *target = sim->tables[table];
    ES_TRY(es_begin_change(sim));
    ES_TRY(es_table_append(target, rows));
    sim->broken = ES_ERROR_VALUE; /* until its values are in */
    for (int c = 0; c < target->column_count && rows; c++) {
        const es_column *column = &target->columns[c];
        if (column->info.scratch || values[c] == NULL)
            continue;
        ES_TRY(es_table_check(target, c, values[c], target->count));
        memcpy(column->data, values[c], column->row_bytes * rows);
    }
    sim->broken = ES_OK;
    return ES_OK;
}

static bool are_counts(const int64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] < 0 || values[i] > INT64_MAX >> 10)
            return false;
    return true;
}

static es_status check_counters(const es_sim *sim) {
    const es_counters *c = &sim->counters;
    bool valid = are_counts((int64_t[]){c->steps, c->animal_steps, c->bee_steps, c->groups_made}, 4) &&
                 c->steps <= ES_MAX_STEPS && are_counts(c->visits_to_removed, ES_MAX_PLANTS);
    for (int t = 0; t < ES_TABLES; t++)
        valid &= (uint64_t)es_ids_made(sim, es_declared_table(t)) <= MOST_COUNTED;
    for (const es_tally *s = c->species; s < c->species + sim->config.species_count; s++)
        valid &= are_counts((int64_t[]){s->alive, s->added, s->births, s->matings}, 4) &&
                 are_counts(s->deaths, ES_MAX_CAUSES);
    return valid ? ES_OK : es_fail(ES_ERROR_VALUE, "a counter is out of range");
}

static int compare_ids(const void *a, const void *b) {
    return ES_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static es_status check_entities(const es_sim *sim, int32_t number) {
    const es_table *table = sim->tables[number];
    const es_table_info *info = es_declared_table(number);
    int64_t first_id = info->first_id, made = es_ids_made(sim, info);
    for (int32_t row = 0; !info->flies && row < table->count; row++)
        if (!es_can_stand(sim, number, row, (es_vec){es_xs(table)[row], es_ys(table)[row]}))
            return es_check_walkable(sim, 1, es_xs(table) + row, es_ys(table) + row);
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
        if (a->species[row] >= sim->config.species_count || a->born[row] > es_now(sim))
            return es_fail(ES_ERROR_VALUE, "animals: row %d has an impossible species or birth", row);
        ES_TRY(a->pregnant[row] && a->sire_genes ? check_sire(sim, row) : ES_OK);
        alive[a->species[row]]++;
    }
    for (int s = 0; s < ES_MAX_SPECIES; s++)
        if (alive[s] != sim->counters.species[s].alive)
            return es_fail(ES_ERROR_VALUE, "the count of species %d differs from its rows", s);
    return ES_OK;
}

static es_status check_state(const es_sim *sim) {
    ES_TRY(check_counters(sim));
    ES_TRY(check_animals(sim));
    for (int t = 0; t < ES_TABLES; t++)
        if (es_declared_table(t)->made_offset)
            ES_TRY(check_entities(sim, t));
    ES_EACH_MODEL (model, sim)
        ES_TRY(model->check_state ? model->check_state(sim) : ES_OK);
    return ES_OK;
}

es_status es_restore_finish(es_sim *sim, const es_counters *counters) {
    ES_TRY(es_begin_change(sim));
    sim->counters = *counters;
    ES_TRY(es_end_change(sim, check_state(sim)));
    return es_end_change(sim, es_rebuild_caches(sim));
}
